// Whether a key press is a shortcut, or belongs to the browser or to whatever has the focus.
export function isShortcut(event) {
  // Many keyboards reach [ and ] through AltGr or Option, so Alt is left to the browser only with letters and digits.
  const isAltGraph = event.getModifierState("AltGraph") || (event.altKey && /^[[\]<>]$/.test(event.key));
  if (((event.ctrlKey || event.metaKey || event.altKey) && !isAltGraph) || event.isComposing) return false;
  if (event.target.closest("dialog, textarea, select, input:not([type=radio], [type=checkbox])")) return false;
  return !(["Enter", " "].includes(event.key) && event.target.closest("a, button, summary"));
}
