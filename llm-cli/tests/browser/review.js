// Works through the page that `review.rs` made, as a person would, and saves the samples beside it.
// Usage: node review.js PAGE [SCREENSHOT]

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const [file, screenshot] = process.argv.slice(2);
const executablePath = process.env.TEST_CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  const [address, surprises] = [pathToFileURL(file).href, /** @type {string[]} */ ([])];
  page.on('request', request => request.url() === address || surprises.push(request.url()));
  page.on('pageerror', error => surprises.push(String(error.stack)));
  page.on('console', message => surprises.push(message.text()));
  page.on('dialog', dialog => (dialog.type() === 'beforeunload' || surprises.push(dialog.message())) && dialog.accept());

  /** @param {string} label */
  const control = label => page.getByLabel(label, { exact: true });
  /** @param {string} selector */
  const texts = selector => page.locator(selector).allTextContents();
  /** @param {string} name */
  const open = name => page.locator('#records').getByTitle(name, { exact: true }).click();
  const confirm = () => page.locator('#confirm').click();

  await page.goto(address);
  const opening = await page.evaluate(() => performance.now());
  assert.deepEqual((await texts('#records .name')).slice(0, 5), ['scans/locked.pdf', 'letters/reminder.docx', 'scans/nordwind.pdf', '12345678901234567890', 'row-0']);
  assert.deepEqual(await texts('#range'), ['1–50 of 10000']);
  assert.match((await texts('#error'))[0], /locked with a password/);
  assert.ok(await page.locator('#confirm').isDisabled() && await page.locator('#save').isDisabled());

  // A failed record keeps what was found, and is confirmed once it is whole.
  await page.locator('#skip').click();
  assert.equal(await control('vendor').inputValue(), 'Acme');
  await confirm();
  assert.deepEqual(await texts('#problems'), ['total is required.']);
  await control('total').fill('1234567890.123456789012345');
  await control('Add to ship_to').click();
  await page.keyboard.type('Lima');
  await control('New key of codes').fill('__proto__');
  await control('Add to codes').click();
  await page.keyboard.type('9007199254740993');
  await control('Type of payment').selectOption('transfer');
  await control('payment.iban').fill('NO93');
  await page.keyboard.press('Control+Enter');

  // Spans hold after characters of three and four bytes.
  assert.deepEqual(await texts('#id'), ['scans/nordwind.pdf']);
  assert.deepEqual(await texts('mark'), ['Nordwind Tools Ltd', 'March 15, 2027', 'A-7731', 'Hex bolts', '400', 'Washers', '250', '1,140.00', '1,368.82']);
  await page.locator('mark', { hasText: '1,140.00' }).click();
  assert.equal(await page.evaluate(() => document.activeElement?.ariaLabel), 'total');
  assert.deepEqual(await texts('mark.current'), ['1,140.00']);
  await page.locator('#values').evaluate(values => values.scrollTo(0, 0));
  if (screenshot) await page.screenshot({ path: screenshot });
  await control('Use for total').click();
  await control('Remove rows[0]').click();
  await control('Add to rows').click();
  await page.keyboard.type('螺母');
  await control('rows[1].qty').fill('1.5');
  await control('date').fill('2027-02-30');
  await confirm();
  assert.match((await texts('#problems'))[0], /^date must be a date.*\nrows\[1\].qty must be a whole number/);
  await control('rows[1].qty').fill('2');
  await control('date').fill('');
  await control('paid').selectOption('false');

  // Neither paging nor a reload loses a correction.
  await control('Later records').click();
  await open('row-60');
  await control('vendor').fill('Edited and never confirmed');
  await page.reload();
  await open('scans/nordwind.pdf');
  assert.equal(await control('rows[1].part').inputValue(), '螺母');
  await confirm();

  // Users' text stays text.
  assert.ok((await texts('#text'))[0].startsWith('</script><img src=x onerror=alert(1)><!--'));
  assert.equal(await page.locator('img').count(), 0);
  await confirm();

  // An edit takes a confirmation back, and so does starting over.
  await confirm();
  await confirm();
  await open('row-0');
  await control('total').fill('7');
  await open('row-1');
  await page.locator('#reset').click();

  // A long list is drawn as far as it is needed.
  await control('Find an id').fill('long');
  await open('long');
  assert.equal(await control('rows[999].part').count(), 0);
  await page.locator('mark').last().click();
  assert.equal(await control('rows[999].part').inputValue(), 'P999');

  await control('Find an id').fill('');
  await control('Show').selectOption('edited');
  assert.deepEqual(await texts('#records .name'), ['row-0', 'row-60']);
  assert.deepEqual(await texts('#progress'), ['3 of 10000 confirmed, 2 edited and not confirmed']);
  const [download] = await Promise.all([page.waitForEvent('download'), page.locator('#save').click()]);
  await download.saveAs(join(dirname(file), download.suggestedFilename()));
  assert.deepEqual(surprises, []);

  const turning = await page.evaluate(() => {
    const started = performance.now();
    document.getElementById('skip')?.click();
    return document.body.offsetHeight && performance.now() - started;
  });
  console.log(`The page opened in ${Math.round(opening)} ms, and another record in ${Math.round(turning)} ms.`);
} finally {
  await browser.close();
}
