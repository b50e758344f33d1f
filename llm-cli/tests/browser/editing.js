// Works through a page of 10,000 records with values of every kind, and saves the samples.

import assert from 'node:assert/strict';
import { NARROW, WIDE, browse } from './desk.js';

await browse(async open => {
  const tab = await open();
  const { page } = tab;
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable');
  /** The milliseconds of CPU that the page's thread has used. A reload starts the count anew. */
  const cpu = async () => 1000 * ((await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime')?.value ?? NaN);
  assert.deepEqual((await tab.texts('#records .name')).slice(0, 5), ['scans/locked.pdf', 'letters/reminder.docx', 'scans/nordwind.pdf', '12345678901234567890', 'row-0']);
  await tab.says('#range', '1–50 of 10000');
  await tab.says('#error', 'locked with a password');
  assert.ok(await page.locator('#confirm').isDisabled() && await page.locator('#save').isDisabled());

  // A failed record keeps what was found, and is confirmed once it is whole.
  await tab.click('skip');
  await tab.says('#error', 'rows, row 1, qty: no number');
  await tab.has('vendor', 'Acme');
  await tab.click('confirm');
  assert.deepEqual(await tab.texts('#problems button'), ['total is required.']);
  await page.keyboard.type('1234567890.123456789012345');
  await tab.control('Add to ship_to').click();
  await page.keyboard.type('Lima');
  await tab.control('New key of codes').fill('__proto__');
  await tab.control('Add to codes').click();
  await page.keyboard.type('9007199254740993');
  await tab.control('Type of payment').selectOption('transfer');
  await tab.control('payment.iban').fill('NO93');
  await tab.press('Control+Enter');

  // Spans hold after characters of three and four bytes.
  await tab.says('#id', 'scans/nordwind.pdf');
  assert.deepEqual(await tab.texts('mark'), ['Nordwind Tools Ltd', 'March 15, 2027', 'A-7731', 'Hex bolts', '400', 'Washers', '250', '1,140.00', '1,368.82']);
  assert.deepEqual(await tab.texts('mark.current'), ['1,140.00']);
  await tab.screenshot('wide');

  // Enter visits what is doubtful, and then Confirm.
  for (const name of ['total', 'rows, row 2, qty', 'confirm']) {
    assert.equal(await tab.focused(), name);
    if (name !== 'confirm') await tab.press('Enter');
  }
  await page.locator('mark', { hasText: 'A-7731' }).click();
  assert.equal(await tab.focused(), 'order');

  // Selected words are read as the field's type.
  await tab.select('14 Harbour Road');
  await tab.has('order', '14 Harbour Road');
  await tab.press('Control+z');
  await tab.has('order', 'A-7731');
  await tab.control('date').fill('');
  await tab.select('Issued on March 15, 2027');
  await tab.has('date', '2027-03-15');
  await tab.select('Bergen');
  await tab.says('#notice', 'no value for date');
  await tab.select('03/04/2027');
  assert.deepEqual((await tab.texts('#notice button')).sort(), ['2027-03-04', '2027-04-03']);
  await tab.has('date', '2027-03-15');
  await page.getByRole('button', { name: '2027-04-03' }).click();
  await tab.has('date', '2027-04-03');
  await tab.control('total').click();
  await tab.select('Tax €228.82');
  await tab.has('total', '228.82');
  // The first click of two goes to the field of a mark, but the words are for the field that was current.
  const marked = await tab.find('400');
  await page.mouse.dblclick(marked.left + 4, marked.top);
  await tab.has('total', '400');
  await tab.control('Use for total').click();

  // The page fits a narrow window, with Confirm in sight.
  await page.setViewportSize(NARROW);
  assert.deepEqual(await page.evaluate(() => [document.documentElement.scrollWidth, document.documentElement.scrollHeight]), [NARROW.width, NARROW.height]);
  await tab.control('rows, row 2, qty').click();
  await tab.screenshot('narrow');
  await tab.click('toggle-records');
  await tab.screenshot('narrow-records');
  await tab.open('scans/nordwind.pdf');
  assert.ok(await page.locator('#records').isHidden());
  await page.setViewportSize(WIDE);

  // Rows are inserted, moved and removed with keys. A message counts them as the table does.
  await tab.control('rows, row 1, part').click();
  await tab.press('Alt+Enter');
  await page.keyboard.type('螺母');
  await tab.press('Tab', '1', '.', '5', 'Alt+ArrowDown', 'ArrowUp', 'ArrowUp', 'Alt+Delete');
  await tab.control('date').fill('2027-02-30');
  await tab.control('Insert below rows, row 2').click();
  await tab.click('confirm');
  assert.deepEqual(await tab.texts('#problems button'), [
    'date must be a date, such as 2027-03-15.',
    'rows, row 2, qty must be a whole number, such as 1200.',
    'rows, row 3 is empty.',
  ]);
  assert.deepEqual(await tab.texts('th[scope="row"]'), ['1', '2', '3']);
  await tab.screenshot('refused');
  await tab.control('Remove rows, row 3').click();
  await tab.control('rows, row 2, qty').fill('2');
  await tab.control('date').fill('');
  await tab.control('paid').selectOption('false');

  // Neither paging nor a reload loses a correction, or the support of a row that has moved.
  await tab.control('Later records').click();
  await tab.open('row-60');
  await tab.control('vendor').fill('Edited and never confirmed');
  await page.reload();
  await tab.open('scans/nordwind.pdf');
  await tab.has('rows, row 2, part', '螺母');
  assert.deepEqual(await tab.texts('mark.doubtful'), ['250']);
  await tab.click('confirm');

  // Users' text stays text.
  assert.ok((await tab.texts('#text'))[0].startsWith('</script><img src=x onerror=alert(1)><!--'));
  assert.equal(await page.locator('img').count(), 0);
  await tab.click('confirm');

  // A record with nothing doubtful takes one key. An edit takes a confirmation back, and so does starting over.
  await tab.press('Enter', 'Enter');
  await tab.says('#progress', '5 of 10000 confirmed');
  await tab.press('PageUp');
  await tab.click('reset');
  await tab.press('PageUp');
  await tab.control('total').fill('7');

  // A long list is drawn as far as it is needed.
  await tab.control('Find an id').fill('long');
  await tab.press('Enter');
  assert.equal(await tab.control('rows, row 1000, part').count(), 0);
  await page.locator('mark').last().click();
  await tab.has('rows, row 1000, part', 'P999');

  await tab.control('Find an id').fill('');
  await tab.control('Show').selectOption('edited');
  assert.deepEqual(await tab.texts('#records .name'), ['row-0', 'row-60']);
  await tab.says('#progress', '3 of 10000 confirmed, 2 edited and not confirmed');
  await tab.save();

  // How quick it is once nearly all the work is done.
  await tab.control('Show').selectOption('');
  await tab.load('all.jsonl');
  await tab.says('#notice', 'Loaded 9000 samples');
  await page.reload();
  const opening = await cpu();
  await tab.says('#progress', '9003 of 10000 confirmed');
  await tab.open('row-2');
  const beforeConfirming = await cpu();
  await page.evaluate(() => {
    for (let count = 0; count < 20; count += 1) {
      document.getElementById('confirm')?.click();
      // This waits for the layout.
      document.body.getBoundingClientRect();
    }
  });
  const confirming = (await cpu() - beforeConfirming) / 20;
  await tab.says('#progress', '9023 of 10000 confirmed');
  console.log(`With 9,000 of 10,000 records confirmed, the page opens in ${Math.round(opening)} ms of CPU. Confirm and the next record take ${Math.round(confirming)} ms.`);
});
