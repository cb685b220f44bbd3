import { installed } from './installed.ts';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

const { path: executablePath, skip } = installed(
  ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'],
  'TASKBUS_CHROMIUM',
);

export const noBrowser = skip;

export async function launchBrowser() {
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath, args: QUIET });
}
