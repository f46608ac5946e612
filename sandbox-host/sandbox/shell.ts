import { randomUUID } from "node:crypto";
import { Duplex } from "node:stream";
import PQueue from "p-queue";
import * as z from "zod";
import { COMMAND_TIMEOUT_MS, type Isolation, quote, Service, type SpawnOptions, shell } from "./sandbox.ts";

const Pipe = z.instanceof(Duplex);
const Pipes = z.tuple([Pipe, Pipe, z.null(), Pipe]);

export type ScriptInput = { values?: string[]; input?: string | Uint8Array };

/** Prints the script's output, then between the two marks its exit code and errors. Descriptor 3 brings its input. */
function commandLine(command: string[], inputBytes: number, [start, end]: string[]) {
  const job = `${command.map(quote).join(" ")} 3<&- 2>&1 >&4`;
  // Input that the script leaves unread must not reach the next one.
  const piped = inputBytes
    ? `head -c ${inputBytes} <&3 | { ${job}; code=$?; cat >/dev/null; exit $code; }`
    : `${job} </dev/null`;
  return `{ errors=$(${piped}); } 4>&1; printf '%s%s %.4000s%s' ${start} $? "$errors" ${end}\n`;
}

/**
 * Runs many short scripts of ours in one sandbox, in turn, since starting a sandbox takes longer than most of them do.
 */
export class Shell {
  private readonly isolation: Isolation;
  private readonly job: SpawnOptions;
  private readonly scripts = new PQueue({ concurrency: 1 });
  private service: Service | undefined;
  private isClosed = false;

  constructor(isolation: Isolation, job: Omit<SpawnOptions, "command">) {
    this.isolation = isolation;
    this.job = { ...job, command: ["sh"] };
  }

  /** Gives what the script printed, and throws if it failed. */
  run(script: string, { values = [], input = "" }: ScriptInput = {}): Promise<Buffer> {
    return this.scripts.add(async () => {
      const marks = [randomUUID(), randomUUID()] as const;
      const line = commandLine(shell(script, ...values), Buffer.byteLength(input), [...marks]);
      const printed = await this.exchange(line, input, marks[1]);
      const end = printed.lastIndexOf(marks[0]);
      const report = printed.toString("utf8", end + marks[0].length, printed.length - marks[1].length);
      if (!report.startsWith("0 ")) throw new Error(`A script ended with code ${report}`);
      return printed.subarray(0, end);
    });
  }

  async close() {
    this.isClosed = true;
    await this.scripts.onIdle();
    await this.service?.stop();
  }

  private async exchange(line: string, input: string | Uint8Array, endMark: string): Promise<Buffer> {
    if (this.isClosed) throw new Error("The shell is closed");
    const service = this.service ?? this.start();
    const [commands, output, , feed] = Pipes.parse(service.child.stdio);
    const timeout = setTimeout(() => service.stop(), COMMAND_TIMEOUT_MS);
    try {
      commands.write(line);
      feed.write(input);
      const chunks: Buffer[] = [];
      let tail = "";
      for await (const chunk of output.iterator({ destroyOnReturn: false })) {
        chunks.push(chunk);
        tail = (tail + chunk.subarray(-endMark.length).toString("latin1")).slice(-endMark.length);
        if (tail === endMark) return Buffer.concat(chunks);
      }
      throw new Error(`The shell ended (${await service.ended})`);
    } finally {
      clearTimeout(timeout);
    }
  }

  private start(): Service {
    const service = new Service(this.isolation, this.job, ["pipe", "pipe", "ignore", "pipe"]);
    service.child.stdio[3]?.on("error", () => {});
    void service.ended.then(() => (this.service = undefined));
    this.service = service;
    return service;
  }
}
