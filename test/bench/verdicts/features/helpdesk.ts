const NOTES = `import { type FormEvent, useState } from "react";
import { request, useResource } from "../lib/api";

type Note = { id: number; text: string; author: string };

export function Notes({ ticketId }: { ticketId: number }) {
  const { data: notes = [], reload } = useResource<Note[]>(\`/tickets/\${ticketId}/notes\`);
  const [text, setText] = useState("");

  async function add(event: FormEvent) {
    event.preventDefault();
    await request("POST", \`/tickets/\${ticketId}/notes\`, { text });
    setText("");
    reload();
  }

  async function remove(id: number) {
    await request("DELETE", \`/tickets/\${ticketId}/notes/\${id}\`);
    reload();
  }

  return (
    <section className="card">
      <h2>Internal notes</h2>
      {notes.length === 0 && <p>No notes yet</p>}
      <ul>
        {notes.map((note) => (
          <li key={note.id}>
            {note.text}, by {note.author}{" "}
            <button type="button" onClick={() => remove(note.id)}>
              Remove note
            </button>
          </li>
        ))}
      </ul>
      <form className="form" onSubmit={add}>
        <label>
          Note
          <input required value={text} onChange={(event) => setText(event.target.value)} />
        </label>
        <button type="submit">Add note</button>
      </form>
    </section>
  );
}
`;

const NEW_CUSTOMER = `import { type FormEvent, useState } from "react";
import { request } from "../lib/api";

export function NewCustomer({ onAdded }: { onAdded(): void }) {
  const [name, setName] = useState("");
  const [plan, setPlan] = useState("Starter");
  const [error, setError] = useState("");

  async function add(event: FormEvent) {
    event.preventDefault();
    try {
      await request("POST", "/customers", { name, plan });
      setName("");
      onAdded();
    } catch (failure) {
      setError((failure as Error).message);
    }
  }

  return (
    <form className="form" onSubmit={add}>
      <label>
        Company
        <input required value={name} onChange={(event) => setName(event.target.value)} />
      </label>
      <label>
        Plan
        <select value={plan} onChange={(event) => setPlan(event.target.value)}>
          <option>Starter</option>
          <option>Business</option>
        </select>
      </label>
      {error && <p role="alert">{error}</p>}
      <button type="submit" className="primary">
        Add customer
      </button>
    </form>
  );
}
`;

const TICKET = { go_to: "/tickets/101" };
const BEFORE_COMMENTS = 'tickets.post("/:id/comments"';

export const helpdesk = [
  {
    name: "urgent",
    request: "Let agents mark a ticket as urgent, and list the urgent ones alone",
    edits: [
      [
        "server/tickets.js",
        BEFORE_COMMENTS,
        `tickets.put("/:id/urgent", (request, response) => {
  if (request.ticket.status === "solved") return response.status(403).json({ error: "It is solved" });
  request.ticket.isUrgent = request.body.isUrgent;
  request.ticket.events.push(request.body.isUrgent ? "Marked as urgent" : "No longer urgent");
  save();
  response.json(request.ticket);
});

${BEFORE_COMMENTS}`,
      ],
      [
        "server/tickets.js",
        "    .filter((ticket) => ticket.subject",
        '    .filter((ticket) => request.query.urgent !== "yes" || ticket.isUrgent)\n    .filter((ticket) => ticket.subject',
      ],
      [
        "src/pages/TicketPage.tsx",
        "  if (!ticket)",
        `  const setUrgent = async (isUrgent: boolean) => {
    await request("PUT", \`/tickets/\${id}/urgent\`, { isUrgent });
    reload();
  };

  if (!ticket)`,
      ],
      [
        "src/pages/TicketPage.tsx",
        "      <p>{ticket.description}</p>",
        `      <button type="button" onClick={() => setUrgent(!ticket.isUrgent)}>
        {ticket.isUrgent ? "Calm down" : "Mark as urgent"}
      </button>
      <p>{ticket.description}</p>`,
      ],
      [
        "src/pages/TicketsPage.tsx",
        "        <SearchBox",
        `        <label className="row">
          <input type="checkbox" onChange={(event) => setFilter({ ...filter, urgent: event.target.checked ? "yes" : "no" })} />
          Only urgent
        </label>
        <SearchBox`,
      ],
      [
        "src/components/TicketTable.tsx",
        "</Link>",
        '</Link>\n        {ticket.isUrgent && <b className="badge">Hot</b>}',
      ],
    ],
    tests: {
      "An urgent ticket is marked in the list, and can be listed alone": [
        ...[TICKET, { click: "Mark as urgent" }, { expect: "Calm down" }, { go_to: "/" }],
        ...[{ expect: "Hot", within: "Invoice shows" }, { click: "Only urgent" }, { expect: "Invoice shows" }],
        ...[{ expect_not: "Cannot export" }, { click: "Only urgent" }, { expect: "Cannot export" }],
      ],
      "Calming a ticket down is in its activity, and a solved one cannot be urgent": [
        ...[TICKET, { click: "Mark as urgent" }, { click: "Calm down" }, { reload: true }, { click: "activity" }],
        { expect_order: ["Marked as urgent", "No longer urgent"] },
        { request: "/api/tickets/104/urgent", method: "PUT", json: { isUrgent: true }, status: 403 },
      ],
    },
  },
  {
    name: "notes",
    request: "Add internal notes to a ticket",
    edits: [
      ["src/components/Notes.tsx", "", NOTES],
      ["src/pages/TicketPage.tsx", "import { Tabs }", 'import { Notes } from "../components/Notes";\nimport { Tabs }'],
      [
        "src/pages/TicketPage.tsx",
        "      {isDeleting &&",
        "      <Notes ticketId={ticket.id} />\n      {isDeleting &&",
      ],
      [
        "server/tickets.js",
        BEFORE_COMMENTS,
        `tickets.get("/:id/notes", (request, response) => {
  response.json(request.ticket.notes ?? []);
});

tickets.post("/:id/notes", (request, response) => {
  if (request.ticket.status === "solved") return response.status(403).json({ error: "It is solved" });
  if (!request.body.text) return response.status(422).json({ error: "Write something" });
  const note = { id: Date.now(), text: request.body.text, author: db.profile.name };
  request.ticket.notes = [...(request.ticket.notes ?? []), note];
  save();
  response.status(201).json(note);
});

tickets.delete("/:id/notes/:noteId", (request, response) => {
  request.ticket.notes = request.ticket.notes.filter((note) => note.id !== Number(request.params.noteId));
  save();
  response.json({});
});

${BEFORE_COMMENTS}`,
      ],
    ],
    tests: {
      "An agent adds a note, finds it after a reload, and removes it": [
        ...[TICKET, { expect: "No notes yet" }, { type: "Note", text: "Call Quentin" }, { click: "Add note" }],
        ...[{ expect_value: "Note", is: "" }, { reload: true }, { expect: "Call Quentin, by Maya Okafor" }],
        ...[{ click: "Remove note" }, { reload: true }, { expect: "No notes yet" }],
        { request: "/api/tickets/104/notes", method: "POST", json: { text: "Late" }, status: 403 },
      ],
    },
  },
  {
    name: "customer",
    request: "Let agents add a customer",
    edits: [
      ["src/components/NewCustomer.tsx", "", NEW_CUSTOMER],
      [
        "src/pages/CustomersPage.tsx",
        "import { useResource }",
        'import { NewCustomer } from "../components/NewCustomer";\nimport { useResource }',
      ],
      ["src/pages/CustomersPage.tsx", "error } =", "error, reload } ="],
      ["src/pages/CustomersPage.tsx", "    </>", "      <NewCustomer onAdded={reload} />\n    </>"],
      [
        "server/api.js",
        'api.get("/profile"',
        `api.post("/customers", (request, response) => {
  const name = String(request.body.name).trim();
  if (db.customers.some((customer) => customer.name === name)) return response.status(409).json({ error: "We have them already" });
  db.customers.push({ id: db.customers.length + 1, name, plan: request.body.plan });
  save();
  response.status(201).json({});
});

api.get("/profile"`,
      ],
    ],
    tests: {
      "An agent adds a customer with a plan, but not twice": [
        ...[{ go_to: "/customers" }, { type: "Company", text: "Quince Labs" }, { choose: "Plan", option: "Business" }],
        ...[{ click: "Add customer" }, { expect_value: "Company", is: "" }, { reload: true }],
        ...[
          { expect: "Business plan", within: "Quince Labs" },
          { type: "Company", text: "Quince Labs" },
        ],
        ...[{ click: "Add customer", refused: true }, { expect: "We have them already" }],
      ],
    },
  },
];
