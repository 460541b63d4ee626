import type { Outcome, Task } from "./worker";

const timeLimit = 2000;
const step = 100;
/** A stall of the whole page costs a pattern no more than this, a hidden tab's time between steps. */
const longestStep = 1000;

/** Gives a worker one task at a time. Ending the worker is the only way to stop a pattern. */
export class Runner {
  #worker?: Worker;
  #timer?: number;
  #busy = false;

  get busy(): boolean {
    return this.#busy;
  }

  /** Calls `done` unless it is stopped first. */
  run(task: Task, done: (outcome: Outcome | "slow" | "broken") => void): void {
    const started = this.#worker !== undefined;
    const worker = (this.#worker ??= new Worker(new URL("./worker.ts", import.meta.url), {
      type: "module",
    }));
    const fail = (why: "slow" | "broken") => {
      this.stop();
      done(why);
    };
    // The time that the worker takes to load is not the pattern's.
    const send = () => {
      worker.postMessage(task);
      let [spent, last] = [0, performance.now()];
      this.#timer = window.setInterval(() => {
        const now = performance.now();
        spent += Math.min(now - last, longestStep);
        last = now;
        if (spent >= timeLimit) fail("slow");
      }, step);
    };
    worker.onmessage = ({ data }: MessageEvent<Outcome | "ready">) => {
      if (data === "ready") return send();
      window.clearInterval(this.#timer);
      this.#busy = false;
      done(data);
    };
    worker.onerror = (event) => {
      event.preventDefault();
      fail("broken");
    };
    this.#busy = true;
    if (started) send();
  }

  stop(): void {
    window.clearInterval(this.#timer);
    if (this.#worker) this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#busy = false;
  }
}
