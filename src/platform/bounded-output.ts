import { stripVTControlCharacters } from 'node:util';
import { mask } from './api-keys.ts';

/** Keeps the start and the end of a stream of text, which usually say what ran and how it failed. */
export class BoundedOutput {
  readonly #headLength: number;
  readonly #tailLength: number;
  #head = '';
  #tail = '';
  #length = 0;

  constructor(mostCharacters: number) {
    this.#headLength = Math.floor(mostCharacters / 4);
    this.#tailLength = mostCharacters - this.#headLength;
  }

  add(text: string): void {
    const room = this.#headLength - this.#head.length;
    this.#length += text.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    if (this.#tail.length > 2 * this.#tailLength) this.#tail = this.#tail.slice(-this.#tailLength);
  }

  /** Plain text, with the secrets masked. */
  text(secrets: readonly string[] = []): string {
    const tail = this.#tail.slice(-this.#tailLength);
    const dropped = this.#length - this.#head.length - tail.length;
    if (dropped === 0) return mask(plain(this.#head + tail), secrets);
    // The cut may have gone through a secret, whose halves no mask would recognise.
    const margin = Math.max(0, ...secrets.map((secret) => secret.length));
    const start = mask(plain(this.#head), secrets);
    const end = mask(plain(tail), secrets);
    const note = `[… about ${dropped + 2 * margin} characters left out …]`;
    return `${start.slice(0, Math.max(0, start.length - margin))}\n${note}\n${end.slice(margin)}`;
  }
}

function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]/gu, '');
}
