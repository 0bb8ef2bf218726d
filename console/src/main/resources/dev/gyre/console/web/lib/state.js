// What the user has chosen on this page and the address does not hold, such as a table's order.

const choices = new Map();
let draw;
let due = false;

export function onRedraw(callback) {
  draw = callback;
}

/** Many changes in one frame are drawn once, and a hidden tab is not drawn at all. */
export function redraw() {
  if (!due) {
    due = true;
    requestAnimationFrame(() => {
      due = false;
      draw();
    });
  }
}

/** Returns a choice's value, and the function that changes it. */
export function choice(name, initial) {
  const choose = value => {
    if (choices.get(name) !== value) {
      choices.set(name, value);
      redraw();
    }
  };
  return [choices.has(name) ? choices.get(name) : initial, choose];
}

export function forgetChoices() {
  choices.clear();
}
