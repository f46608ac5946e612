const BOTTOM = '<%- include("../partials/bottom") %>';
const BEFORE_ADJUST = 'items.post("/:id/adjust"';

export const stockroom = [
  {
    name: "supplier",
    request: "Let us add a supplier, and remove one that supplies nothing",
    edits: [
      ["routes/suppliers.js", "db, load }", "db, insert, load, save }"],
      [
        "routes/suppliers.js",
        'suppliers.get("/:id"',
        `suppliers.post("/", (req, res) => {
  if (!req.body.name) return res.status(400).render("error", { message: "A name is needed." });
  const { id } = insert("suppliers", { name: req.body.name, email: req.body.email, city: req.body.city });
  res.redirect(\`/suppliers/\${id}\`);
});
suppliers.post("/:id/drop", (req, res) => {
  if (db.items.some((item) => item.supplierId === req.row.id)) return res.status(403).render("error", { message: "They still supply us." });
  db.suppliers = db.suppliers.filter((other) => other !== req.row);
  save();
  res.redirect("/suppliers");
});
suppliers.get("/:id"`,
      ],
      [
        "views/suppliers/list.ejs",
        BOTTOM,
        `<form method="post" action="/suppliers">
  <label>Company <input name="name" required></label>
  <label>Email <input name="email" type="email" required></label>
  <label>City <input name="city"></label>
  <button class="button">Add supplier</button>
</form>
${BOTTOM}`,
      ],
      [
        "views/suppliers/show.ejs",
        BOTTOM,
        `<p><%= supplier.email %> <%= supplier.city %></p>
<form method="post" action="/suppliers/<%= supplier.id %>/drop"><button class="button">Drop supplier</button></form>
${BOTTOM}`,
      ],
    ],
    tests: {
      "A supplier is added and dropped, but not one that supplies us": [
        ...[
          { go_to: "/suppliers" },
          { type: "Company", text: "Quince Crates" },
          { type: "Email", text: "hi@quince.example" },
        ],
        ...[{ type: "City", text: "Ghent" }, { click: "Add supplier" }, { expect: "Quince Crates" }],
        ...[{ expect: "hi@quince.example Ghent" }, { click: "Drop supplier" }, { expect: "Harbour Packaging" }],
        ...[{ expect_not: "Quince Crates" }, { click: "Harbour Packaging" }],
        ...[{ click: "Drop supplier", refused: true }, { expect: "They still supply us" }],
      ],
    },
  },
  {
    name: "share",
    request: "Let us share an item's stock with a code. Only those who have the code may see it",
    edits: [
      [
        "routes/items.js",
        BEFORE_ADJUST,
        `items.post("/:id/share", (req, res) => {
  req.row.share = { code: req.body.code, note: req.body.note };
  save();
  res.redirect(\`/items/\${req.row.id}\`);
});

${BEFORE_ADJUST}`,
      ],
      [
        "server.js",
        "app.use(requireUser);",
        `app.get("/shared/:id", (req, res) => {
  const item = db.items.find(({ id }) => id === Number(req.params.id));
  if (!item?.share) return res.status(403).render("error", { message: "This is not shared." });
  if (item.share.code !== req.query.code) return res.status(403).render("error", { message: "The code is wrong." });
  res.render("items/shared", { name: item.name, stock: item.stock, note: item.share.note, isLow: item.stock < item.minimum });
});
app.use(requireUser);`,
      ],
      [
        "views/items/shared.ejs",
        "",
        `<%- include("../partials/top") %>
<h1><%= locals.name %></h1>
<p><%= locals.stock %> left. <%= locals.note %></p>
<% if (locals.isLow) { %><p class="low">Running low</p><% } %>
${BOTTOM}
`,
      ],
      [
        "views/items/show.ejs",
        BOTTOM,
        `<form method="post" action="/items/<%= item.id %>/share">
  <label>Code <input name="code" required></label>
  <label>Message <input name="note"></label>
  <button class="button">Share</button>
</form>
${BOTTOM}`,
      ],
    ],
    tests: {
      "Someone with the code sees the stock, and nobody else does": [
        ...[
          { go_to: "/items/2" },
          { type: "Code", text: "quince" },
          { type: "Message", text: "Order soon" },
          { click: "Share" },
        ],
        ...[{ switch_to: "Signed out" }, { go_to: "/shared/2?code=quince" }, { expect: "Small boxes" }],
        ...[{ expect: "25 left. Order soon" }, { expect: "Running low" }, { go_to: "/shared/2?code=pear" }],
        ...[{ expect_not: "Small boxes" }, { go_to: "/shared/1" }, { expect: "This is not shared" }],
      ],
    },
  },
  {
    name: "price",
    request: "Let us set an item's price and discount, and lock them",
    edits: [
      [
        "routes/items.js",
        BEFORE_ADJUST,
        `items.post("/:id/price", (req, res) => {
  if (req.row.isLocked) return res.status(403).render("error", { message: "The price is locked." });
  const discount = req.body.discount ? Number(req.body.discount) : 0;
  req.row.listCents = Number(req.body.cents);
  req.row.cents = Math.round(req.row.listCents * (1 - discount / 100));
  req.row.isLocked = req.body.lock === "on";
  req.row.pricing = { reason: req.body.reason, discount };
  save();
  res.redirect(\`/items/\${req.row.id}\`);
});

${BEFORE_ADJUST}`,
      ],
      [
        "views/items/show.ejs",
        BOTTOM,
        `<p>Costs <%= item.cents %> cents. <%= item.pricing?.discount %>% off: <%= item.pricing?.reason %></p>
<form method="post" action="/items/<%= item.id %>/price">
  <label>List price <input name="cents" type="number" required></label>
  <label>Discount <input name="discount" type="number"></label>
  <label>Reason <input name="reason"></label>
  <label><input name="lock" type="checkbox"> Lock it</label>
  <button class="button">Set the price</button>
</form>
${BOTTOM}`,
      ],
    ],
    tests: {
      "A price is set with and without a discount, until it is locked": [
        ...[
          { go_to: "/items/1" },
          { type: "List price", text: "300" },
          { click: "Set the price" },
          { expect: "Costs 300 cents" },
        ],
        ...[
          { type: "List price", text: "400" },
          { type: "Discount", text: "25" },
          { type: "Reason", text: "Bulk" },
          { click: "Lock it" },
        ],
        ...[
          { click: "Set the price" },
          { expect: "Costs 300 cents. 25% off: Bulk" },
          { type: "List price", text: "1" },
        ],
        ...[{ click: "Set the price", refused: true }, { expect: "The price is locked" }],
      ],
    },
  },
  {
    name: "count",
    request: "Add a stock count that shows the difference before it is booked",
    edits: [
      [
        "routes/items.js",
        BEFORE_ADJUST,
        `items.post("/:id/count", (req, res) => {
  const counted = Number(req.body.counted);
  if (counted < 0) return res.status(400).render("error", { message: "That cannot be." });
  if (counted !== req.row.stock) req.row.moves.push(counted - req.row.stock);
  req.row.stock = counted;
  req.row.countedBy = req.body.by;
  save();
  res.redirect(\`/items/\${req.row.id}\`);
});

${BEFORE_ADJUST}`,
      ],
      [
        "views/items/show.ejs",
        BOTTOM,
        `<form method="post" action="/items/<%= item.id %>/count">
  <label>Counted <input id="counted" name="counted" type="number" data-stock="<%= item.stock %>" required></label>
  <label>Counter <input name="by"></label>
  <output id="difference"></output>
  <button class="button">Book the count</button>
</form>
<% if (item.countedBy) { %><p>Last counted by <%= item.countedBy %></p><% } %>
<script src="/count.js"></script>
${BOTTOM}`,
      ],
      [
        "public/count.js",
        "",
        `const counted = document.querySelector("#counted");
counted.addEventListener("input", () => {
  const difference = counted.value - counted.dataset.stock;
  document.querySelector("#difference").textContent = difference < 0 ? \`\${-difference} missing\` : \`\${difference} extra\`;
});
`,
      ],
    ],
    tests: {
      "A count shows its difference, and is booked with who counted": [
        ...[
          { go_to: "/items/1" },
          { type: "Counted", text: "150" },
          { expect: "10 extra" },
          { type: "Counted", text: "133" },
        ],
        ...[{ expect: "7 missing" }, { type: "Counter", text: "Quentin" }, { click: "Book the count" }],
        ...[
          { expect: "133 in stock" },
          { expect: "Last counted by Quentin" },
          { click: "Show movements" },
          { expect: "-7" },
        ],
      ],
    },
  },
];
