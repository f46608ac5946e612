import { type UseQueryResult, useMutation, useQuery } from "@tanstack/react-query";
import type { ProjectAnalysis, ProjectDetection } from "../../worker/protocol/api/preview.ts";
import { projectsApi } from "../lib/api/projects.ts";
import { errorText } from "../lib/api-error.ts";
import { countOf } from "../lib/format.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { confidenceTone } from "./preview-rules.ts";

const DETECTION_FAILED = "Failed to detect project type";

export function ProjectInfo({
  sessionId,
  detection,
}: {
  sessionId: string;
  detection: UseQueryResult<ProjectDetection>;
}) {
  const analysis = useMutation({
    mutationFn: () => projectsApi.analyze(sessionId),
    onSuccess: () => detection.refetch(),
  });
  const project = detection.data;
  const error = analysis.error ?? detection.error;

  return (
    <div className="space-y-2">
      {detection.isPending && <p className="text-muted">Detecting project...</p>}
      {error && <Notice>{errorText(error, DETECTION_FAILED)}</Notice>}
      {project && (
        <>
          <p className="flex flex-wrap items-center gap-2 font-medium">
            {project.project_type === null ? "No project detected" : project.configuration.name}
            <Badge tone={confidenceTone(project.confidence)}>{Math.round(project.confidence * 100)}% confidence</Badge>
          </p>
          <p className="text-muted">
            {countOf(project.file_structure.all_files.length, "file")}
            {project.configuration.port !== null && ` · port ${project.configuration.port}`}
            {project.fallback_mode && " · using default settings"}
          </p>
        </>
      )}
      {analysis.data && <Analysis analysis={analysis.data} />}
      <Button size="sm" busy={analysis.isPending} onClick={() => analysis.mutate()}>
        Analyze project
      </Button>
    </div>
  );
}

function Analysis({ analysis }: { analysis: ProjectAnalysis }) {
  const { data: types = [] } = useQuery({ queryKey: ["project-types"], queryFn: projectsApi.types });
  const rows = {
    Evidence: analysis.evidence.join("\n"),
    Scripts: Object.keys(analysis.scripts).join(", "),
    Packages: analysis.dependencies.join(", "),
    "Known types": types.map(({ name }) => name).join(", "),
  };
  return (
    <dl className="space-y-1.5">
      {Object.entries(rows).map(([label, text]) => (
        <div key={label} className="flex gap-2">
          <dt className="w-22 shrink-0 text-muted">{label}</dt>
          <dd className="wrap-anywhere whitespace-pre-line">{text || "None"}</dd>
        </div>
      ))}
    </dl>
  );
}
