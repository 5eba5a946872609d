/** The WebSocket to the recorder. It comes back by itself, and keeps the latest state. */

import type { Command, Outgoing, State } from "./protocol";

/** In milliseconds: between tries, and how long the recorder may leave samples unanswered. */
const RETRY = 500;
const PATIENCE = 10_000;
/** With this many bytes unsent, a quarter of a minute's, samples are dropped. */
const MOST_UNSENT = 2_000_000;

export class Connection {
  /** Null while there is no connection. */
  state: State | null = null;
  private socket!: WebSocket;
  private watchdog: number | undefined;

  /** `hear` gets each piece of news with the state before it. Losing the connection is empty news. */
  constructor(
    private readonly run: string,
    private readonly hear: (news: Partial<State>, before: State | null) => void,
  ) {
    this.open();
  }

  command(command: Command, text = ""): void {
    this.send({ type: "command", command, text });
  }

  send(message: Outgoing): void {
    if (this.socket.readyState !== WebSocket.OPEN) return;
    if (this.socket.bufferedAmount < MOST_UNSENT || message.type !== "sample")
      this.socket.send(JSON.stringify(message));
    // After sleep, a socket can seem open for minutes. Samples always bring news, unless another headset is heard.
    if (message.type === "sample" && !this.state?.taken) this.watchdog ??= setTimeout(() => this.lose(), PATIENCE);
  }

  private open(): void {
    this.socket = new WebSocket(`${location.origin.replace("http", "ws")}/live`);
    this.socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    this.socket.onclose = () => this.lose();
  }

  private receive(news: Partial<State>): void {
    if (news.run && news.run !== this.run) {
      location.reload(); // its scene may be another
      return;
    }
    const before = this.state;
    this.state = { ...before, ...news } as State;
    this.calm();
    this.send({ type: "seen" });
    this.hear(news, before);
  }

  private lose(): void {
    const before = this.state;
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.state = null;
    this.calm();
    this.hear({}, before);
    setTimeout(() => this.retry(), RETRY);
  }

  /** Browsers make a failing WebSocket wait ever longer, and don't say why it was refused. So knock first. */
  private async retry(): Promise<void> {
    const answer = await fetch("setting.json", { method: "HEAD", signal: AbortSignal.timeout(PATIENCE) }).catch(
      () => null,
    );
    if (answer?.ok) this.open();
    else if (answer?.status === 401)
      location.reload(); // a new run has a new token
    else setTimeout(() => this.retry(), RETRY);
  }

  private calm(): void {
    clearTimeout(this.watchdog);
    this.watchdog = undefined;
  }
}
