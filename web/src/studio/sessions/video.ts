/** A session's video, kept in step with its clock. */

import { make } from "../../dom";
import { call, latestOnly, Refusal } from "../api";
import { field, input } from "../widgets";
import type { Session } from "./session";

/** Seconds that it may be out before it is made to jump: while it plays, and while it stands. */
const [DRIFT, SLACK] = [1, 0.005];
/** A jump takes a while, so less is made up by playing at between these shares of the speed. */
const [SLOWEST, FASTEST] = [0.7, 1.5];

export class Video {
  private readonly player = Object.assign(document.createElement("video"), { muted: true, ariaLabel: "Video" });
  private readonly offset = input({ type: "number", step: "0.01", value: "0" });
  readonly element = Object.assign(
    make("div", "video", this.player, field("The recording starts at second", this.offset)),
    { hidden: true },
  );
  /** Why a link is not played. */
  readonly reason = make("p", "reason quiet");

  constructor(private readonly session: Session) {
    session.summary.watch(latestOnly(() => this.find()));
    for (const cause of [session.time, session.playing, session.speed]) cause.watch(() => this.follow());
    for (const name of ["loadedmetadata", "seeked"]) this.player.addEventListener(name, () => this.follow());
    this.player.addEventListener("error", () => this.withdraw("This browser can't play that file. Try MP4 or WebM."));
    this.offset.addEventListener("change", async () => {
      this.follow();
      await call("set_video_offset", { name: session.name, offset: this.offset.valueAsNumber || 0 });
    });
  }

  private async find(): Promise<void> {
    const { name, video: link } = this.session.summary.value ?? {};
    if (!link?.trim()) return this.withdraw("");
    try {
      const { file, offset } = await call<{ file: string; offset: number }>("find_video", { name, link });
      const source = `video?${new URLSearchParams({ file })}`;
      if (this.player.getAttribute("src") !== source) this.player.src = source;
      [this.offset.valueAsNumber, this.element.hidden, this.reason.textContent] = [offset, false, ""];
      this.follow();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.withdraw(`Not played: ${error.message}`);
    }
  }

  private withdraw(reason: string): void {
    [this.element.hidden, this.reason.textContent] = [true, reason];
    this.player.removeAttribute("src");
    this.player.load();
  }

  private follow(): void {
    const { player, session } = this;
    if (!player.readyState || player.seeking) return;
    const wanted = session.time.value + (this.offset.valueAsNumber || 0);
    const within = Math.min(Math.max(wanted, 0), player.duration);
    const running = session.playing.value && wanted === within;
    player.classList.toggle("beyond", wanted !== within);
    const lag = (within - player.currentTime) / session.speed.value;
    const share = Math.min(Math.max(1 + Math.round(10 * lag) / 5, SLOWEST), FASTEST);
    player.playbackRate = share * session.speed.value;
    const allowed = running ? DRIFT * session.speed.value : SLACK;
    if (Math.abs(player.currentTime - within) > allowed) player.currentTime = within;
    if (!running) player.pause();
    else if (player.paused && !player.ended) player.play().catch(() => {}); // a pause may overtake it
  }
}
