import { Refusal } from '../model/refusal.ts';

export interface Region {
  locale: string;
  timezone: string;
}

/** The locale and time zone in canonical form; the operator's own where none is named. */
export function resolveRegion(named: Partial<Region>): Region {
  try {
    const own = new Intl.DateTimeFormat(undefined, { timeZone: named.timezone }).resolvedOptions();
    const { baseName } = new Intl.Locale(named.locale ?? own.locale);
    // A system whose own settings cannot be read reports no language, or no zone.
    return { locale: baseName === 'und' ? 'en-US' : baseName, timezone: own.timeZone ?? 'UTC' };
  } catch {
    throw new Refusal(
      'invalid_policy',
      'The locale or the time zone is not valid.',
      'Ask the operator to name them in the form of de-CH and Europe/Zurich.',
    );
  }
}

/**
 * On Linux, Chromium takes its language from the environment, whatever its flags say. Without a
 * character set it drops any file name that is not ASCII.
 */
export function regionEnvironment({ locale, timezone }: Region): Record<string, string> {
  return { LANGUAGE: locale.replaceAll('-', '_'), TZ: timezone, LC_CTYPE: 'C.UTF-8' };
}
