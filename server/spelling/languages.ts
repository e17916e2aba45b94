/** Works out which dictionaries to try: the system's languages, then English. */

const ENGLISH = ['en_US', 'en', 'en_GB'];

/** Names such as `de_AT` and `de`, best first. On macOS the addon puts those of System Settings before them. */
export function dictionaryLanguages(environment: NodeJS.ProcessEnv): string[] {
  const locale = environment.LC_ALL || environment.LC_MESSAGES || environment.LANG || '';
  const names = [...(environment.LANGUAGE ?? '').split(':'), locale].flatMap((name) => {
    const [, language, region] =
      /^([a-z]{2,3})(?:[-_][A-Z][a-z]{3})?(?:[-_]([A-Z]{2}))?(?:$|[-_.@])/.exec(name) ?? [];
    if (!language) return [];
    return region ? [`${language}_${region}`, language] : [language];
  });
  return [...new Set([...names, ...ENGLISH])];
}
