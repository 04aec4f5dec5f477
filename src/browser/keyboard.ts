import { characterKey, modifierBits, parseChord, type Chord, type Key } from './keys.ts';
import type { Operation } from './operation.ts';
import type { Cdp } from './pipe.ts';
import type { Tab } from './tab.ts';

const SHIFT = 8;

/** Real key events, for whatever has the focus in one frame. */
export class Keyboard {
  constructor(
    private readonly op: Operation,
    private readonly tab: Tab,
    private readonly cdp: Cdp,
  ) {}

  /** Presses each chord in turn, without waiting between them. */
  async press(...chords: string[]): Promise<void> {
    await Promise.all(chords.map(parseChord).map((chord) => this.#chord(chord)));
  }

  /** Types key by key. */
  async type(text: string): Promise<void> {
    for (const character of text.replaceAll('\r\n', '\n')) {
      // The Tab key would move the focus, and the rest would land in another field.
      if (character === '\t') await this.#insert(character);
      else await this.#chord({ held: [], key: characterKey(character) });
    }
  }

  /** Replaces what the field holds. The last character is a real key, since suggestions often wait for one. */
  async replace(text: string, slowly: boolean): Promise<void> {
    const selectAll = this.#chord(parseChord('ControlOrMeta+a'), ['selectAll']);
    // After a line break, Chromium can leave an editor's caret short of the end.
    const last = text.includes('\n') ? '' : (/[a-z\d]$/i.exec(text)?.[0] ?? '');
    const bulk = text.slice(0, text.length - last.length);
    await selectAll;
    if (text === '' || slowly) await this.press('Backspace');
    if (!slowly && bulk !== '') await this.#insert(bulk);
    await this.type(slowly ? text : last);
  }

  #insert(text: string): Promise<void> {
    return this.tab.input(this.op, this.cdp, 'Input.insertText', { text });
  }

  async #chord({ held, key }: Chord, commands?: string[]): Promise<void> {
    const all = [...held, key];
    const down = all.map((part, at) =>
      this.#event(
        true,
        part,
        modifierBits(all.slice(0, at + 1)),
        part === key ? commands : undefined,
      ),
    );
    const up = all
      .toReversed()
      .map((part, at) => this.#event(false, part, modifierBits(all.slice(0, all.length - at - 1))));
    await Promise.all([...down, ...up]);
  }

  #event(
    isDown: boolean,
    { key, code, keyCode, text: typed }: Key,
    modifiers: number,
    commands?: string[],
  ): Promise<void> {
    const text = isDown && (modifiers & ~SHIFT) === 0 ? typed : undefined;
    const type = isDown ? (text ? 'keyDown' : 'rawKeyDown') : 'keyUp';
    const event = {
      type,
      key,
      code,
      windowsVirtualKeyCode: keyCode,
      text,
      unmodifiedText: text,
      modifiers,
      commands,
    } as const;
    return this.tab.input(this.op, this.cdp, 'Input.dispatchKeyEvent', event);
  }
}
