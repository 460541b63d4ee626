import type { Outcome, Task } from "./worker";

const timeLimit = 2000;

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
      this.#timer = window.setTimeout(() => fail("slow"), timeLimit);
    };
    worker.onmessage = ({ data }: MessageEvent<Outcome | "ready">) => {
      if (data === "ready") return send();
      window.clearTimeout(this.#timer);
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
    window.clearTimeout(this.#timer);
    if (this.#worker) this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#busy = false;
  }
}
