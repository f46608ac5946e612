export const Wordmark = () => (
  <span className="flex items-center gap-2 text-[17px] font-semibold tracking-tight">
    <img src="/favicon.svg" alt="" width={24} height={24} />
    reshape
  </span>
);
