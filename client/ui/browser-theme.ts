/** Gives the page the class that VS Code gives a webview for its kind of theme, following the system. */
export function followSystemTheme(): void {
  const dark = matchMedia('(prefers-color-scheme: dark)');
  const contrast = matchMedia('(forced-colors: active), (prefers-contrast: more)');
  const apply = (): void => {
    const { classList } = document.body;
    classList.toggle('vscode-light', !contrast.matches && !dark.matches);
    classList.toggle('vscode-dark', !contrast.matches && dark.matches);
    classList.toggle('vscode-high-contrast', contrast.matches);
    classList.toggle('vscode-high-contrast-light', contrast.matches && !dark.matches);
  };
  for (const query of [dark, contrast]) query.addEventListener('change', apply);
  apply();
}
