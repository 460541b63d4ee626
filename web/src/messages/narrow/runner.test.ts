import { expect, test, vi } from "vitest";
import { Runner } from "./runner";
import type { Task } from "./worker";

const workers: FakeWorker[] = [];

class FakeWorker {
  onmessage: ((event: { data: unknown }) => void) | null = null;
  postMessage = vi.fn();
  terminate = vi.fn();

  constructor() {
    workers.push(this);
  }
}

vi.stubGlobal("window", globalThis);
vi.stubGlobal("Worker", FakeWorker);
vi.useFakeTimers();

test.each([
  [1999, "answer", 0],
  [2000, "slow", 1],
])("narrowing that takes %i ms ends as %s", (time, outcome, terminations) => {
  const done = vi.fn();
  new Runner().run({} as Task, done);
  const worker = workers.at(-1)!;
  // The time to load does not count.
  vi.advanceTimersByTime(5000);
  worker.onmessage?.({ data: "ready" });
  vi.advanceTimersByTime(time);
  worker.onmessage?.({ data: "answer" });
  vi.runAllTimers();
  expect(done.mock.calls).toEqual([[outcome]]);
  expect(worker.terminate).toHaveBeenCalledTimes(terminations);
});

test("a stall of the page is not the pattern's time", () => {
  const done = vi.fn();
  new Runner().run({} as Task, done);
  const worker = workers.at(-1)!;
  worker.onmessage?.({ data: "ready" });
  // However long the stall was, an overdue timer fires once, and may come before the answer.
  vi.spyOn(performance, "now").mockReturnValueOnce(performance.now() + 60_000);
  vi.advanceTimersToNextTimer();
  worker.onmessage?.({ data: "answer" });
  expect(done.mock.calls).toEqual([["answer"]]);
});
