import { BookOpen, MessageSquare, Play } from "lucide-react";
import { ButtonLink } from "../ui/button.tsx";
import { SectionCard } from "../ui/section-card.tsx";

export const QuickActions = () => (
  <SectionCard title="Quick Actions">
    <div className="grid gap-3 sm:grid-cols-3 [&_svg]:text-accent-ink">
      <ButtonLink to="/demo" size="lg">
        <Play />
        Try Demo
      </ButtonLink>
      <ButtonLink to="/docs" target="_blank" size="lg">
        <BookOpen />
        View API Docs
      </ButtonLink>
      <ButtonLink to="/chat" size="lg">
        <MessageSquare />
        Start Chat
      </ButtonLink>
    </div>
  </SectionCard>
);
