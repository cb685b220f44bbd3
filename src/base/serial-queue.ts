/** Runs one piece of work at a time, in the order asked. */
export class SerialQueue {
  #last: Promise<unknown> = Promise.resolve();

  take<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }
}

/** Runs one call of `work` at a time. The items that arrive while it runs go into the next call together. */
export function batched<Item, Answer>(work: (items: Item[]) => Promise<Answer>): (item: Item) => Promise<Answer> {
  const queue = new SerialQueue();
  let next: { items: Item[]; answer: Promise<Answer> } | undefined;
  return (item) => {
    if (!next) {
      const items: Item[] = [];
      const start = (): Promise<Answer> => {
        next = undefined;
        return work(items);
      };
      next = { items, answer: queue.take(start) };
    }
    next.items.push(item);
    return next.answer;
  };
}
