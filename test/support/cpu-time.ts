/** The work that this thread does meanwhile, in milliseconds. Unlike the clock, it leaves out waiting for a core. */
export async function cpuTimeOf(work: () => unknown) {
  const before = process.threadCpuUsage();
  await work();
  return process.threadCpuUsage(before).user / 1_000;
}
