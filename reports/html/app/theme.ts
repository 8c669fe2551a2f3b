const KEY = "locklab-theme";

/** A browser may refuse storage, as in a sandboxed frame. The theme then lasts as long as the page. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}

export function restoreTheme(): void {
  withStorage((storage) => {
    const theme = storage.getItem(KEY);
    if (theme === "light" || theme === "dark") document.documentElement.dataset.theme = theme;
  });
}

export function switchTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const theme = isDark ? "light" : "dark";
  dataset.theme = theme;
  withStorage((storage) => storage.setItem(KEY, theme));
}
