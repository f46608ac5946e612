import "@fontsource-variable/inter";
import "swagger-ui-dist/swagger-ui.css";
import "./docs.css";
import { SwaggerUIBundle } from "swagger-ui-dist";

// Swagger UI would otherwise send the document's address to a public validator.
SwaggerUIBundle({ dom_id: "#docs", url: "/openapi.json", validatorUrl: null, tagsSorter: "alpha" });
