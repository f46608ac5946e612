const QUANTITY = `"use client";

import { useRouter } from "next/navigation";
import { send } from "@/lib/send";

export function Quantity({ slug, quantity }: { slug: string; quantity: number }) {
  const router = useRouter();

  async function setQuantity(next: number) {
    await send("PATCH", "/api/cart", { slug, quantity: next });
    router.refresh();
  }

  return (
    <span className="bar">
      <button type="button" disabled={quantity === 1} onClick={() => setQuantity(quantity - 1)}>
        One less
      </button>
      <button type="button" onClick={() => setQuantity(quantity + 1)}>
        One more
      </button>
    </span>
  );
}
`;

export const plantShop = [
  {
    name: "quantity",
    request: "Let shoppers change a quantity in the cart",
    edits: [
      ["components/quantity.tsx", "", QUANTITY],
      [
        "app/cart/page.tsx",
        "import { RemoveButton }",
        'import { Quantity } from "@/components/quantity";\nimport { RemoveButton }',
      ],
      [
        "app/cart/page.tsx",
        "      <RemoveButton",
        "      <Quantity slug={plant.slug} quantity={quantity} />\n      <RemoveButton",
      ],
      [
        "app/api/cart/route.ts",
        "export async function DELETE",
        `export async function PATCH(request: Request) {
  const { slug, quantity } = await request.json();
  if (quantity < 1) return Response.json({}, { status: 400 });
  write("PATCH /api/cart", ({ cart }) => {
    cart[slug] = quantity;
  });
  return Response.json({});
}

export async function DELETE`,
      ],
    ],
    tests: {
      "A shopper takes one more and one less, and the cart keeps it": [
        ...[
          { go_to: "/cart" },
          { click: "One more" },
          { expect: "3 × Pothos" },
          { reload: true },
          { expect: "3 × Pothos" },
        ],
        ...[{ click: "One less" }, { expect: "2 × Pothos" }],
      ],
    },
  },
];
