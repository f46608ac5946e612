import { ProjectAnalysis, ProjectDetection, ProjectType } from "../../../worker/protocol/preview.ts";
import { request } from "../http.ts";

export const projectsApi = {
  detect: (sessionId: string) => request("GET", `/api/projects/detect/${sessionId}`, ProjectDetection),
  analyze: (sessionId: string) => request("POST", `/api/projects/analyze/${sessionId}`, ProjectAnalysis),
  types: () => request("GET", "/api/projects/types", ProjectType.array()),
};
