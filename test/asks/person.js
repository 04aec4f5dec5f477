// What the console sends for a person's mouse and keys.
export const clickAt = (x, y) =>
  ['down', 'up'].map((action) => ({
    type: 'mouse',
    action,
    x,
    y,
    button: 'left',
    clickCount: 1,
    modifiers: 0,
  }));
export const key = (name, keyCode = 0) =>
  ['down', 'up'].map((action) => ({
    type: 'key',
    action,
    key: name,
    code: '',
    keyCode,
    modifiers: 0,
  }));
export const keys = (text) => [...text].flatMap((letter) => key(letter));
