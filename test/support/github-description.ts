import Ajv from "ajv";
import description from "../fixtures/github-api/operations.json" with { type: "json" };

const ajv = new Ajv({ strict: false });

const lenient = new Ajv({ strict: false, coerceTypes: true });

const EMPTY_VALUES = { string: "", integer: 0, number: 0, boolean: false, array: [], object: {} };

function validationError(schema, value, validator = ajv) {
  const unknown = Object.keys(value ?? {}).find((name) => schema.properties && !(name in schema.properties));
  if (unknown) return `${unknown} is not in GitHub's description`;
  return validator.validate(schema, value) ? undefined : validator.errorsText();
}

/** Adds the required fields that no test cares about. */
function withDefaults(schema, value) {
  if (schema.anyOf) return withDefaults(schema.anyOf[0], value);
  if (schema.items) return value.map((item) => withDefaults(schema.items, item));
  const lists = Object.entries(value).filter(([name]) => schema.properties?.[name]?.items);
  const blank = ({ type, enum: choices }) => choices?.[0] ?? EMPTY_VALUES[type] ?? null;
  return {
    ...Object.fromEntries((schema.required ?? []).map((name) => [name, blank(schema.properties[name])])),
    ...value,
    ...Object.fromEntries(lists.map(([name, list]) => [name, withDefaults(schema.properties[name], list)])),
  };
}

/** The operation of GitHub's published description that a request names. Throws if the request departs from it. */
export function describedOperation(method: string, path: string, query, body) {
  for (const [route, operation] of Object.entries(description.operations)) {
    const match = new RegExp(`^${route.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`).exec(`${method} ${path}`);
    if (!match) continue;
    const problem =
      validationError(operation.query, query, lenient) ?? (operation.body && validationError(operation.body, body));
    if (problem) throw new Error(`${route}: ${problem}`);
    function answer(status: number, value, headers = {}) {
      // Statuses that any route may give, such as 401, are not listed for each. They have GitHub's basic error shape.
      const schema = operation.responses[status] ?? description.operations["GET /user"].responses[401];
      const whole = withDefaults(schema, value);
      const fault = validationError(schema, whole);
      if (fault) throw new Error(`The stand-in's ${status} for ${route}: ${fault}`);
      return Response.json(whole, { status, headers });
    }
    return { route, params: { ...match.groups }, answer };
  }
  throw new Error(`${method} ${path} is not among the described operations`);
}
