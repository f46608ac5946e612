export const Avatar = () => <img src="/favicon.svg" alt="" className="size-6 shrink-0" />;
