import { parseResponse } from "hono/client";
import { type DataAction, ServerStatus } from "../../../worker/protocol/api/preview.ts";
import type { GitImportRequest, UpdateProjectSettings } from "../../../worker/protocol/api/projects.ts";
import { api, byId, type UploadOptions, upload } from "../http.ts";

export const SAVE_FAILED = "Failed to save the settings. Please try again.";

const { projects } = api;

export const projectsApi = {
  detect: (id: string) => parseResponse(projects.detect[":id"].$get(byId(id))),
  analyze: (id: string) => parseResponse(projects.analyze[":id"].$post(byId(id))),
  types: () => parseResponse(projects.types.$get()),
  importGit(id: string, source: GitImportRequest) {
    const body = new Blob([JSON.stringify(source)]);
    return upload(`/api/projects/import/${id}`, body, ServerStatus, { type: "application/json" });
  },
  importZip(id: string, file: File, asBase: boolean, options: UploadOptions) {
    const query = new URLSearchParams({ file_name: file.name, as_base: `${asBase}` });
    return upload(`/api/projects/import/${id}?${query}`, file, ServerStatus, options);
  },
  changeData: (id: string, action: DataAction) =>
    parseResponse(projects.data[":id"][":action"].$post(byId(id, { action }))),
  settings: (id: string) => parseResponse(projects.settings[":id"].$get(byId(id))),
  updateSettings: (id: string, json: UpdateProjectSettings) =>
    parseResponse(projects.settings[":id"].$put({ ...byId(id), json })),
};
