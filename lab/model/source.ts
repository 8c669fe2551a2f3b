/** A line of the lock or of its library. The path counts from the working directory. */
export interface SourceLine {
  file: string;
  line: number;
}

/** Lines of one file, both ends included. */
export interface LineRange {
  file: string;
  from: number;
  to: number;
}

/** A few lines of a file, around the one to look at. */
export interface CodeFrame {
  /** The number of the first of `lines`. */
  from: number;
  lines: string[];
  /** Where the line is a library's: the user's own line that led to it. */
  calledFrom?: SourceLine | undefined;
}

/** One place from which the lock did something. */
export interface CodeSite extends CodeFrame {
  /** The innermost line that is not the client's or the lab's. */
  source: SourceLine;
  /** The line that the frame shows. It is `source`, unless that is a helper through which other commands go too. */
  focus: SourceLine;
}

export const CODE_EVENT_KINDS = ["request", "wait", "connect", "work", "abort", "throw", "exit"] as const;

/** What the lock's code did: asked for a command, waited long, connected, called the work, aborted a signal, threw or exited. */
export interface CodeEvent {
  kind: (typeof CODE_EVENT_KINDS)[number];
  time: number;
  /** When a request or a wait settled, if it did. */
  until?: number | undefined;
  client: string;
  /** The call that set this code off. */
  call?: number | undefined;
  /** A request's command, as far as its name and key. */
  args?: string[] | undefined;
  /** Its index among the trace's sites. */
  site: number;
}

/** What a trial with stacks on adds to its history. */
export interface Trace {
  sites: CodeSite[];
  /** In order of time. */
  events: CodeEvent[];
}

export const sourceWords = ({ file, line }: SourceLine): string => `${file}:${line}`;

/** The installed package that a file is in, if it is in one. */
export function packageOf(file: string): { folder: string; name: string } | undefined {
  const [folder, name] = /^(?:.*[\\/])?node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(file) ?? [];
  return folder && name ? { folder, name } : undefined;
}
