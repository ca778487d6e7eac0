"""The JavaScript that runs in each page, beside the page's own."""

from scrapeflow.core.render import MARK

# Runs first, with the storage that a login left. It gives the page `__scrapeflow`, for the scripts below.
WATCHER = """storage => {
  const {setTimeout: set, clearTimeout: clear, setInterval: repeat, requestIdleCallback: whenIdle} = window;
  const now = performance.now.bind(performance);
  const timers = new Set(), changed = new Map(), restless = new WeakSet();
  let lastChange = now(), lastId = 0, isEndless = false, endless = new Set(), usesDatabase = false;
  let isNeverIdle = false;

  if (window === top && storage.origin === location.origin && name === "__new") {
    localStorage.clear();
    sessionStorage.clear();
    Object.assign(localStorage, storage.local);
    Object.assign(sessionStorage, storage.session);
    name = "";
  }
  const open = IDBFactory.prototype.open;
  IDBFactory.prototype.open = function (...rest) { usesDatabase = true; return open.apply(this, rest); };

  // A short timer may still bring a change, unless it belongs to a chain that never ends.
  window.setTimeout = (work, delay, ...rest) => {
    const id = set((...given) => {
      if (timers.delete(id)) lastChange = now();
      isEndless = endless.delete(id);
      try { typeof work === "function" ? work.apply(window, given) : (0, eval)(work); }
      finally { isEndless = false; }
    }, delay, ...rest);
    if (!(delay > 3000)) (isEndless ? endless : timers).add(id);
    return id;
  };
  // A quick interval polls for something, so its first turn counts as a timer.
  window.setInterval = (work, delay, ...rest) => {
    if (delay <= 500) window.setTimeout(() => 0, delay);
    return repeat(work, delay, ...rest);
  };
  window.clearTimeout = window.clearInterval = id => { timers.delete(id); clear(id); };
  new MutationObserver(changes => {
    for (const {target} of changes) {
      const element = target.nodeType === Node.TEXT_NODE ? target.parentNode : target;
      if (!restless.has(element)) changed.set(element, lastChange = now());
    }
  }).observe(document, {subtree: true, childList: true, characterData: true});

  const sleep = delay => new Promise(wake => set(wake, delay));
  const ids = new WeakMap(), prefix = Math.random().toString(36).slice(2, 8);
  Object.defineProperty(window, "__scrapeflow", {value: {
    restless,
    frame: () => Promise.race([sleep(100), new Promise(wake => requestAnimationFrame(() => set(wake)))]),
    idOf: element => ids.get(element) ?? ids.set(element, prefix + ++lastId).get(element),
    async quiet(length, least, most) {
      const start = now();
      // A framework may render in slices, which change nothing until the last one.
      const rest = async delay => {
        await sleep(delay);
        // After a click, Chromium is not idle until it has drawn one more frame.
        requestAnimationFrame(() => 0);
        isNeverIdle ||= (await new Promise(wake => whenIdle(wake, {timeout: Math.max(most, 1)}))).didTimeout;
      };
      await rest(least);
      while (timers.size || now() - lastChange < length) {
        if (now() - start > most) {
          // What has not come to rest by now, such as a clock, is not waited for again.
          endless = new Set([...endless, ...timers]);
          timers.clear();
          changed.forEach((at, e) => now() - at < 1000 && e && !e.childElementCount && restless.add(e));
          break;
        }
        await rest(timers.size ? 25 : lastChange + length - now() + 1);
      }
      changed.clear();
    },
    // Stops the page's timers. False if the next page could find traces of this one.
    leave() {
      for (let id = set(() => 0), last = Math.max(id - 10000, 0); id > last; id--) clear(id);
      name = "__new";
      return !usesDatabase;
    },
  }});
}"""

SESSION_STORAGE = "[location.origin, {...sessionStorage}]"

# Playwright's own `content` leaves out what web components show.
MARKUP = """() => {
  const shadowRoots = [];
  const gather = root => root.querySelectorAll("*").forEach(({shadowRoot}) => {
    if (shadowRoot) { shadowRoots.push(shadowRoot); gather(shadowRoot); }
  });
  gather(document);
  const top = document.documentElement;
  const start = top.cloneNode().outerHTML.replace(/<\\/[^<]*$/, "");
  const markup = shadowRoots.length && top.getHTML ? start + top.getHTML({shadowRoots}) : top.outerHTML;
  return (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "") + markup;
}"""

# The markup with each element's mark, and a line for each text and link: its element, whether that shows,
# and the text.
SNAPSHOT = """() => {
  const marks = [], lines = [];
  const visit = (parent, scrolled) => {
    for (const element of parent.children) {
      const id = __scrapeflow.idOf(element), box = element.getBoundingClientRect();
      marks.push([element, `${id}:${Math.round(box.top + scrolled)}`]);
      const texts = [...element.childNodes].map(node => node.nodeType === Node.TEXT_NODE ? node.data : "");
      const links = ["href", "src"].map(name => element.getAttribute(name) ?? "");
      const text = [...texts, ...links].join("").replace(/\\s+/g, " ").trim();
      if (text && !__scrapeflow.restless.has(element)) lines.push(`${id} ${+(box.height > 0)} ${text}`);
      const inside = scrolled + (element === document.scrollingElement ? 0 : element.scrollTop);
      visit(element, inside);
      if (element.shadowRoot) visit(element.shadowRoot, inside);
    }
  };
  visit(document.body ?? document.documentElement, scrollY);
  for (const [element, mark] of marks) element.setAttribute("MARK", mark);
  const markup = (MARKUP)();
  for (const [element] of marks) element.removeAttribute("MARK");
  return [markup, lines.join("\\n"), location.href];
}""".replace('"MARK"', f'"{MARK}"').replace("MARKUP", MARKUP)

# Moves the page, and each box that scrolls, on by less than it shows. Gives whether any moved, and their
# offsets and heights in all.
SCROLL = """async () => {
  const page = document.scrollingElement ?? document.documentElement, boxes = [page];
  const gather = root => root.querySelectorAll("*").forEach(element => {
    const overflows = element !== page && element.scrollHeight > element.clientHeight + 1;
    if (overflows && /auto|scroll/.test(getComputedStyle(element).overflowY)) boxes.push(element);
    if (element.shadowRoot) gather(element.shadowRoot);
  });
  gather(document);
  const move = (box, top) => {
    const before = box.scrollTop;
    box.scrollBy({top, behavior: "instant"});
    return Math.abs(box.scrollTop - before) >= 1;
  };
  const height = boxes.reduce((sum, box) => sum + box.scrollHeight, 0);
  const moved = boxes.filter(box => move(box, 0.9 * Math.min(box.clientHeight, innerHeight))).length > 0;
  // A page that is too short to scroll, or that was busy as it reached its end, waits for one more event.
  if (!moved) for (const box of boxes) {
    (box === page ? document : box).dispatchEvent(new Event("scroll", {bubbles: box === page}));
  }
  const offset = boxes.reduce((sum, box) => sum + box.scrollTop, 0);
  await __scrapeflow.frame();
  await __scrapeflow.frame();
  return [moved, offset, height];
}"""

IS_DISABLED = """elements => elements.slice(0, 1).every(element =>
  [element, element.parentElement].some(e => e?.matches(":disabled, [aria-disabled=true], .disabled")))"""

KIND_OF_CONTROL = "control => control.type ?? ''"

# Presses the button that sends a control's form, or else the first after it. False if there is none.
SUBMIT = """control => {
  const buttons = [...(control.form ?? control.getRootNode())
    .querySelectorAll("button, input[type=submit], input[type=image], input[type=button]")]
    .filter(b => b.getClientRects().length && control.compareDocumentPosition(b) & 4);
  // One without a text is likely to show the password.
  const button = buttons.find(b => b.matches("[type=submit], [type=image]"))
    ?? buttons.filter(b => b.type !== "reset" && (b.value || b.textContent.trim()))
      .sort((a, b) => (a.type === "button") - (b.type === "button"))[0];
  if (button) button.click();
  return Boolean(button);
}"""
