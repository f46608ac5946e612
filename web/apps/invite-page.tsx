import { useMutation, useQuery } from "@tanstack/react-query";
import { Link2Off } from "lucide-react";
import { useNavigate, useParams } from "react-router";
import { useSnapshot } from "valtio";
import { AS_ROLE } from "../../worker/protocol/api/team.ts";
import { CredentialsForm } from "../auth/credentials-form.tsx";
import { FullAccountForm } from "../auth/full-account-form.tsx";
import { WaysIn } from "../auth/ways-in.tsx";
import { membersApi } from "../lib/api/apps.ts";
import { errorText } from "../lib/api-error.ts";
import { identity } from "../lib/identity.ts";
import { WHAT_ROLES_DO } from "../team/role-select.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loading } from "../ui/spinner.tsx";
import { Tab, TabList, TabPanel, Tabs } from "../ui/tabs.tsx";
import { useTitle } from "../ui/use-title.ts";

export default function InvitePage() {
  useTitle("Invitation");
  const navigate = useNavigate();
  const { token = "" } = useParams();
  const { user, loading } = useSnapshot(identity);
  const { data: invited, error } = useQuery({ queryKey: ["invited", token], queryFn: () => membersApi.invited(token) });
  const accept = useMutation({
    mutationFn: () => membersApi.accept(token),
    onSuccess: ({ id }) => navigate(`/apps/${id}`, { replace: true }),
  });
  const join = () => accept.mutate();

  if (error) {
    return (
      <EmptyState heading="h1" tone="warn" icon={<Link2Off />} title="This link does not work">
        {errorText(error)}
      </EmptyState>
    );
  }
  if (!invited) return <Loading label="Opening the invitation…" />;
  return (
    <div className="mx-auto w-full max-w-md px-4 py-6 sm:py-16">
      <div className="card p-6 sm:p-8">
        <h1 className="text-2xl font-semibold tracking-tight wrap-anywhere">Join “{invited.app_name}”</h1>
        <p className="mt-1 mb-5 text-muted">
          You are invited as {AS_ROLE[invited.role]}. {WHAT_ROLES_DO[invited.role]}
        </p>
        {accept.error && (
          <Notice className="mb-4">{errorText(accept.error, "Failed to join. Please try again.")}</Notice>
        )}
        {user?.user_type === "connected" && !loading ? (
          <Button variant="primary" size="lg" className="w-full wrap-anywhere" busy={accept.isPending} onClick={join}>
            Join as {user.email}
          </Button>
        ) : (
          <WaysIn invitation={token}>
            <Tabs defaultValue="new">
              <TabList aria-label="Your account" className="mb-5">
                <Tab value="new">I am new here</Tab>
                <Tab value="known">I have an account</Tab>
              </TabList>
              <TabPanel value="new">
                <FullAccountForm invitation={token} onDone={join} />
              </TabPanel>
              <TabPanel value="known">
                <CredentialsForm onDone={join} />
              </TabPanel>
            </Tabs>
          </WaysIn>
        )}
      </div>
    </div>
  );
}
