import type { HomeFile } from './process.ts';

/** The profile's folder, within the browser's home. */
export const PROFILE = 'profile';

/** The full browser's own traffic that no flag turns off. The headless shell has none of it. */
const SETTINGS = {
  'Default/Preferences': {
    // Downloads a dictionary once a field has the focus.
    browser: { enable_spellchecking: false },
    spellcheck: { dictionaries: [], dictionary: '' },
    // Keeps typed passwords, and checks them against Google's list of leaks.
    credentials_enable_service: false,
    profile: { password_manager_leak_detection: false },
    // Probes DNS and looks for a captive portal after a page fails to load.
    alternate_error_pages: { enabled: false },
    // Its viewer would show a PDF that has passed none of the checks on downloads.
    plugins: { always_open_pdf_externally: true },
  },
  // Probes its resolver directly, without the proxy.
  'Local State': { dns_over_https: { mode: 'off' } },
};

export function preferenceFiles(): HomeFile[] {
  return Object.entries(SETTINGS).map(([name, settings]) => ({
    name: `${PROFILE}/${name}`,
    content: Buffer.from(JSON.stringify(settings)),
  }));
}
