// The browser's side of director.widget(). It paints the pictures that come, and reports the pointer and the keys.

const PIXELS_A_NOTCH = 100;
const LINES_A_NOTCH = 3;

function element(parent, tag, style) {
  const child = parent.appendChild(document.createElement(tag));
  child.style.cssText = style;
  return child;
}

function modifiers(event) {
  const held = { shift: event.shiftKey, control: event.ctrlKey, alt: event.altKey, super: event.metaKey };
  return Object.keys(held).filter((name) => held[name]);
}

function reportPointer(canvas, keyboard, send) {
  const place = (event) => {
    const box = canvas.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  };
  const report = (event) => event.isPrimary && send("pointer", place(event), event.buttons, modifiers(event));
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    keyboard.focus({ preventScroll: true });
    report(event);
  };
  canvas.onpointermove = canvas.onpointerup = report;
  canvas.onpointercancel = () => keyboard.blur(); // which releases the buttons
  canvas.onpointerleave = () => send("mouse_away");
  // The notebook would take the focus back, open its menu, or scroll.
  const keep = (event) => (event.preventDefault(), event.stopPropagation());
  canvas.onmousedown = canvas.oncontextmenu = keep;
  canvas.onwheel = (event) => {
    keep(event);
    const notch = [PIXELS_A_NOTCH, LINES_A_NOTCH, 1][event.deltaMode];
    send("wheel", place(event), [-event.deltaX / notch, -event.deltaY / notch]);
  };
}

// Only a text field gets what dead keys, input methods and pasting produce, so an unseen one holds the focus.
function reportKeys(keyboard, send) {
  keyboard.tabIndex = -1; // Tab goes to the scene, so one who tabbed in could not tab out
  keyboard.autocapitalize = "off";
  keyboard.dataset.lmSuppressShortcuts = "true"; // JupyterLab's
  keyboard.onfocus = keyboard.onblur = (event) => send(event.type);
  keyboard.onkeydown = keyboard.onkeyup = (event) => {
    event.stopPropagation();
    if (event.key === "Tab" || event.key === "Enter" || /^(Arrow|Page|Home|End)/.test(event.key)) {
      if (!event.isComposing) event.preventDefault();
    }
    const kind = event.type === "keyup" ? "key_up" : event.repeat ? "key_repeat" : "key_down";
    if (!event.isComposing || kind === "key_up") send("key", kind, event.code, event.key, modifiers(event));
  };
  const sendText = (event) => {
    if (event.isComposing || !keyboard.value) return;
    send("text", keyboard.value);
    keyboard.value = "";
  };
  keyboard.addEventListener("input", sendText);
  keyboard.addEventListener("compositionend", sendText);
}

export default () => {
  let views = 0; // of this widget, on this page

  function render({ model, el }) {
    const send = (...message) => {
      try {
        model.send({ message });
      } catch {
        // The kernel has gone, and the scene with it.
      }
    };
    el.style.position = "relative";
    const canvas = element(el, "canvas", "display: block; max-width: 100%; touch-action: none");
    const keyboard = element(el, "textarea", "position: absolute; top: 0; width: 1px; opacity: 0; z-index: -1");
    const error = element(el, "pre", "margin: 0; white-space: pre-wrap");
    reportPointer(canvas, keyboard, send);
    reportKeys(keyboard, send);

    const update = () => {
      canvas.style.cursor = model.get("cursor");
      keyboard.ariaLabel = canvas.ariaLabel = model.get("title");
      error.textContent = model.get("error");
    };
    const paint = async (number, pieces) => {
      const picture = await createImageBitmap(new Blob(pieces));
      [canvas.width, canvas.height] = [picture.width, picture.height];
      canvas.getContext("2d").drawImage(picture, 0, 0);
      picture.close();
      // The next picture comes only after this answer, which a tab in the background holds back.
      if (document.hidden) await new Promise(requestAnimationFrame);
      if (views) send("painted", number);
    };
    const receive = ({ number, copied }, buffers) => {
      if (number) paint(number, buffers);
      else if (document.activeElement === keyboard) navigator.clipboard?.writeText(copied);
    };
    update();
    model.on("change", update);
    model.on("msg:custom", receive);
    views += 1;
    send("shown");
    return () => {
      model.off("change", update);
      model.off("msg:custom", receive);
      views -= 1;
      if (!views) send("removed");
    };
  }

  return { render };
};
