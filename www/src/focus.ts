// A new result is drawn afresh. This gives the focus back to the control that had it.

const CONTROLS = "button, input, summary, [role=button]";

function identity(control: Element): string {
  const { dataset, ariaLabel, textContent, localName } = control as HTMLElement;
  return `${localName} ${dataset.key ?? ariaLabel ?? textContent}`;
}

export function keepFocus(): void {
  let wanted: string | undefined;
  addEventListener("pointerdown", () => {
    wanted = undefined;
  });
  addEventListener("focusin", ({ target }) => {
    if (!(target instanceof Element) || target.matches(".summary")) return;
    wanted = target.matches(`.results :is(${CONTROLS})`) ? identity(target) : undefined;
  });
  new MutationObserver(() => {
    const focused = document.activeElement;
    if (wanted === undefined || !focused?.matches("body, .summary")) return;
    const controls = [...document.querySelectorAll<HTMLElement>(`.results :is(${CONTROLS})`)];
    // A fix that worked is gone, and the verdict says what it did.
    const next =
      controls.find((control) => identity(control) === wanted) ??
      document.querySelector<HTMLElement>(".summary");
    next?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
