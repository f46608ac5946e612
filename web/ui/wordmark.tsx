export const Wordmark = ({ markOnlyOnPhones = false }: { markOnlyOnPhones?: boolean }) => (
  <span className="flex items-center gap-2 text-[17px] font-semibold tracking-tight">
    <img src="/favicon.svg" alt="" width={24} height={24} />
    <span className={markOnlyOnPhones ? "max-sm:sr-only" : undefined}>reshape</span>
  </span>
);
