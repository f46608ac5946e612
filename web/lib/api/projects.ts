import {
  type DataAction,
  ProjectAnalysis,
  ProjectDetection,
  ProjectType,
  ServerStatus,
} from "../../../worker/protocol/api/preview.ts";
import {
  type GitImportRequest,
  ProjectSettings,
  type UpdateProjectSettings,
} from "../../../worker/protocol/api/projects.ts";
import { Success } from "../../../worker/protocol/api/sessions.ts";
import { request, type UploadOptions, upload } from "../http.ts";

export const SAVE_FAILED = "Failed to save the settings. Please try again.";

export const projectsApi = {
  detect: (sessionId: string) => request("GET", `/api/projects/detect/${sessionId}`, ProjectDetection),
  analyze: (sessionId: string) => request("POST", `/api/projects/analyze/${sessionId}`, ProjectAnalysis),
  types: () => request("GET", "/api/projects/types", ProjectType.array()),
  importGit: (sessionId: string, body: GitImportRequest) =>
    request("POST", `/api/projects/import/${sessionId}`, ServerStatus, { body }),
  importZip(sessionId: string, file: File, asBase: boolean, options: UploadOptions) {
    const query = new URLSearchParams({ file_name: file.name, as_base: `${asBase}` });
    return upload(`/api/projects/import/${sessionId}?${query}`, file, ServerStatus, options);
  },
  changeData: (sessionId: string, action: DataAction) =>
    request("POST", `/api/projects/data/${sessionId}/${action}`, Success),
  settings: (sessionId: string) => request("GET", `/api/projects/settings/${sessionId}`, ProjectSettings),
  updateSettings: (sessionId: string, body: UpdateProjectSettings) =>
    request("PUT", `/api/projects/settings/${sessionId}`, ProjectSettings, { body }),
};
