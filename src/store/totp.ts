import { TOTP, URI } from 'otpauth';
import { Refusal } from '../model/refusal.ts';

/** The code for now, and how long it lasts. */
export function totpCode(uri: string): { code: string; secondsLeft: number } {
  const totp = parse(uri);
  const timestamp = Date.now();
  return {
    code: totp.generate({ timestamp }),
    secondsLeft: Math.floor(totp.remaining({ timestamp }) / 1000),
  };
}

/** Takes an otpauth URI, or a base32 secret as sites show it, and returns a URI that works. */
export function totpUri(given: string): string {
  const text = given.trim();
  const secret = text.replace(/[\s-]|=+$/g, '').toUpperCase();
  // At least 80 bits, which also keeps a six-digit code from passing for a secret.
  const uri = /^[A-Z2-7]{16,}$/.test(secret) ? `otpauth://totp/account?secret=${secret}` : text;
  parse(uri);
  return uri;
}

function parse(uri: string): TOTP {
  try {
    const otp = URI.parse(uri);
    if (otp instanceof TOTP && otp.digits <= 10 && otp.generate()) return otp;
  } catch {
    // The library's message may quote the secret.
  }
  throw new Refusal(
    'invalid_input',
    'The TOTP secret is neither base32 of 16 characters or more, nor an otpauth://totp/ URI.',
    'Give the setup key that the site shows beside its QR code, not a six-digit code.',
  );
}
