import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

const executablePath =
  process.env.TASKBUS_CHROMIUM ||
  NAMES.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name))).find(existsSync);

/** Why a test that needs a browser is skipped, or false. With TASKBUS_REQUIRE_CHROMIUM set, it fails instead. */
export const noBrowser =
  executablePath === undefined &&
  !process.env.TASKBUS_REQUIRE_CHROMIUM &&
  'Chromium is not on PATH, and TASKBUS_CHROMIUM does not name it';

export async function launchBrowser() {
  if (executablePath === undefined)
    throw new Error('Chromium is required, and is neither on PATH nor in TASKBUS_CHROMIUM.');
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath, args: QUIET });
}
