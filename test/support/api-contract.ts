const UPPER_LIMITS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];
const LOWER_LIMITS = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const UNDERSTOOD = new Set([
  ...["type", "enum", "format", "pattern", "default", "properties", "required", "additionalProperties", "items"],
  ...["description", "title", "example", "examples", "deprecated", "discriminator", ...UPPER_LIMITS, ...LOWER_LIMITS],
]);

/** A schema as a list of choices, each of one type, so that it does not matter how a document spells it. */
function choicesOf({ $ref, oneOf, anyOf, allOf, ...own }, document) {
  const expand = (schema) => choicesOf(schema, document);
  if ($ref) return expand({ ...document.components.schemas[$ref.split("/").at(-1)], ...own });
  if (oneOf ?? anyOf) return (oneOf ?? anyOf).flatMap((choice) => expand({ ...own, ...choice }));
  if (!allOf) return [own.type].flat().map((type) => ({ ...own, type }));
  const join = (a, b) => ({
    ...{ ...a, ...b, type: b.type ?? a.type },
    properties: { ...a.properties, ...b.properties },
    required: [...(a.required ?? []), ...(b.required ?? [])],
  });
  return allOf.map(expand).reduce((all, part) => all.flatMap((a) => part.map((b) => join(a, b))), expand(own));
}

/** The field and value that tell an object from the others in its union. */
const tagOf = ({ properties = {} }) =>
  Object.entries(properties).flatMap(([name, field]) => (field.enum?.length === 1 ? [[name, field.enum[0]]] : []))[0];

const isWithin = (inner, outer) => outer === undefined || inner === outer || `${inner} ${outer}` === "integer number";

function* narrowedInput(was, now) {
  for (const limit of UPPER_LIMITS) if (now[limit] < (was[limit] ?? Infinity)) yield `has a lower ${limit}`;
  for (const limit of LOWER_LIMITS) if (now[limit] > (was[limit] ?? -Infinity)) yield `has a higher ${limit}`;
  for (const rule of ["pattern", "format"]) if (now[rule] && now[rule] !== was[rule]) yield `has another ${rule}`;
  if (now.enum && !was.enum) yield "takes only listed values";
  if (now.additionalProperties === false && was.additionalProperties !== false) yield "refuses further fields";
  if ("default" in was && JSON.stringify(now.default) !== JSON.stringify(was.default)) yield "has another default";
  for (const name of now.required ?? []) if (!was.required?.includes(name)) yield `requires ${name}`;
}

function* weakenedOutput(was, now) {
  if (was.format && now.format !== was.format) yield "has another format";
  if (was.enum && !now.enum) yield "may have any value";
  for (const name of was.required ?? [])
    if (now.properties?.[name] && !now.required?.includes(name)) yield `may lack ${name}`;
}

/**
 * What a program that was written against `earlier` can no longer rely on in `later`, both OpenAPI 3.1.
 * Additions pass: operations, optional inputs, fields, listed values, and tagged kinds of a union.
 */
export function breakingChanges(earlier, later): string[] {
  function* inChoice(was, now, at, isInput) {
    for (const keyword of Object.keys(now))
      if (!UNDERSTOOD.has(keyword)) yield `${at} uses ${keyword}, which this comparison has yet to learn`;
    for (const fault of (isInput ? narrowedInput : weakenedOutput)(was, now)) yield `${at} ${fault}`;
    for (const value of was.enum ?? []) if (now.enum?.includes(value) === false) yield `${at} has lost ${value}`;
    for (const [name, field] of Object.entries(was.properties ?? {})) {
      if (now.properties?.[name]) yield* inSchema(field, now.properties[name], `${at}.${name}`, isInput);
      else yield `${at}.${name} is gone`;
    }
    for (const each of ["items", "additionalProperties"])
      if (typeof was[each] === "object") yield* inSchema(was[each], now[each] || {}, `${at}[]`, isInput);
  }

  function* inSchema(wasSchema, nowSchema, at, isInput) {
    const before = choicesOf(wasSchema, earlier);
    const after = choicesOf(nowSchema, later);
    const fits = (was, now) => (isInput ? isWithin(was.type, now.type) : isWithin(now.type, was.type));
    const faults = (was, now) => [...inChoice(was, now, at, isInput)];
    const isUnion = before.filter(({ type }) => type === "object").length > 1;
    const continued = new Set();
    for (const was of before) {
      const [field, tag] = (isUnion && tagOf(was)) || [];
      const [closest] = after
        .filter((now) => fits(was, now) && (!field || now.properties?.[field]?.enum?.includes(tag)))
        .sort((a, b) => faults(was, a).length - faults(was, b).length);
      continued.add(closest);
      if (closest) yield* faults(was, closest);
      // An answer that is never null any more breaks nobody.
      else if (isInput || was.type !== "null") yield `${at} is no longer ${tag ?? was.type}`;
    }
    if (isInput) return;
    for (const now of after.filter((choice) => !continued.has(choice) && !(isUnion && tagOf(choice))))
      if (!before.some((was) => fits(was, now) && faults(was, now).length === 0))
        yield `${at} may now be ${now.type ?? "anything"}`;
  }

  function* inContent(was, now, at, isInput) {
    for (const [type, { schema }] of Object.entries(was?.content ?? {})) {
      if (now?.content?.[type]) yield* inSchema(schema, now.content[type].schema, at, isInput);
      else yield `${at} is no longer ${type}`;
    }
  }

  function* inOperation(was, now) {
    if (was.security ? !isKept(was.security, now.security) : now.security?.length) yield "needs another sign-in";
    const before = parametersOf(was);
    const after = parametersOf(now);
    for (const [name, { schema }] of before)
      yield* after.has(name) ? inSchema(schema, after.get(name).schema, name, true) : [`${name} is gone`];
    for (const [name, { required }] of after) if (required && !before.get(name)?.required) yield `requires ${name}`;
    if (now.requestBody?.required && !was.requestBody?.required) yield "requires a body";
    yield* inContent(was.requestBody, now.requestBody, "body", true);
    for (const [status, response] of Object.entries(was.responses))
      yield* now.responses[status] ? inContent(response, now.responses[status], status, false) : [`${status} is gone`];
  }

  const present = operationsOf(later);
  return [...operationsOf(earlier)].flatMap(([key, was]) =>
    [...(present.has(key) ? inOperation(was, present.get(key)) : ["is gone"])].map((fault) => `${was.name}: ${fault}`),
  );
}

const isKept = (ways, now = ways) => ways.every((way) => JSON.stringify(now).includes(JSON.stringify(way)));

/** A caller never sends the name of a path's parameter, so those go by their place. */
function parametersOf({ parameters = [], name: operation }) {
  const placeOf = ({ name }) => operation.match(/\{.*?\}/g).indexOf(`{${name}}`) + 1;
  return new Map(parameters.map((each) => [`${each.in} ${each.in === "path" ? placeOf(each) : each.name}`, each]));
}

const operationsOf = ({ paths }) =>
  new Map(
    Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => {
        const name = `${method.toUpperCase()} ${path}`;
        return [name.replaceAll(/\{.*?\}/g, "{}"), { ...operation, name }];
      }),
    ),
  );
