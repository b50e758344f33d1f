// The ways in which work could be lost. The page has four invoices, `a` to `d`, each with three rows.

import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { browse } from './desk.js';

await browse(async open => {
  const tab = await open();
  const { page } = tab;

  // A double click does one thing, and so does a key that is held down.
  await tab.control('Remove rows, row 1').dblclick({ delay: 40 });
  assert.deepEqual(await tab.texts('th[scope="row"]'), ['1', '2']);
  await page.locator('#confirm').dblclick({ delay: 40 });
  await tab.says('#progress', /^1 of 4 confirmed$/);
  for (let count = 0; count < 3; count += 1) await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');
  await tab.says('#progress', /^2 of 4 confirmed$/);

  // Two tabs add to each other's work, in one record too.
  const other = await open();
  await other.says('#id', 'c');
  await other.control('vendor').fill('From the other tab');
  await tab.says('#progress', '1 edited');
  await tab.control('total').fill('9');
  await tab.click('confirm');
  await other.says('#progress', '3 of 4 confirmed');
  await other.has('total', '9');
  await other.has('vendor', 'From the other tab');

  // A tab that was never told of a change does not write over it.
  await page.evaluate(() => {
    const [key, stored] = Object.entries(localStorage).find(([, value]) => value.includes('From the other tab')) ?? ['', ''];
    document.querySelector('#records [title="c"]')?.dispatchEvent(new MouseEvent('click'));
    localStorage.setItem(key, stored.replace('From the other tab', 'Untold'));
  });
  await tab.control('total').fill('10');
  await tab.says('#notice', 'Another tab');
  await tab.has('vendor', 'Untold');
  await other.page.close();

  // When the storage is full, the page says so, keeps what was stored, and still saves everything.
  await page.evaluate(() => {
    for (let size = 1 << 22; size >= 1; size >>= 1) {
      try {
        localStorage.setItem('filler', (localStorage.getItem('filler') ?? '') + 'x'.repeat(size));
      } catch {
        continue;
      }
    }
  });
  await tab.control('vendor').fill('Longer than there is room for');
  await tab.click('confirm');
  await tab.click('confirm');
  await tab.says('#storage', 'storage is full or switched off, so changes to 2 records are not stored');
  await tab.screenshot('full');
  await tab.save();
  assert.equal(readFileSync('samples.jsonl', 'utf8').match(/\n/g)?.length, 4);
  assert.ok(await page.evaluate(() => Object.values(localStorage).some(stored => stored.includes('Untold'))));
  await page.evaluate(() => localStorage.removeItem('filler'));
  await tab.click('confirm');
  assert.ok(await page.locator('#storage').isHidden());
  await page.reload();
  await tab.says('#progress', '4 of 4 confirmed');
});

// Samples carry the work to a colleague, whose own corrections give way only when asked to.
copyFileSync('samples.jsonl', 'sent.jsonl');
await browse(async open => {
  const tab = await open();
  await tab.control('vendor').fill('Mine');
  writeFileSync('notes.jsonl', `${readFileSync('sent.jsonl')}my notes\n`);
  await tab.load('notes.jsonl');
  await tab.says('#notice', 'Nothing was loaded. notes.jsonl, line 5, is not a sample');
  writeFileSync('more.jsonl', `\ufeff${readFileSync('sent.jsonl')}\r\n{"id": "a", "text": "another text", "value": {}}`);
  await tab.load('more.jsonl');
  await tab.says('#notice', 'Loaded 3 samples. Of no record on this page: 1. Kept as they are corrected here: a');
  await tab.has('vendor', 'Mine');
  await tab.page.getByRole('button', { name: 'Use the loaded ones' }).click();
  await tab.has('vendor', 'Acme');
  await tab.save();
  assert.equal(readFileSync('samples.jsonl', 'utf8'), readFileSync('sent.jsonl', 'utf8'));
}, 'colleague');
