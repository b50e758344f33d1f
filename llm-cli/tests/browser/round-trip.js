// `correct` mends an invoice. `save` comes after more inputs have run, and the page has been written again.

import { browse } from './desk.js';

await browse(async open => {
  const tab = await open();
  if (process.argv[2] === 'save') {
    await tab.says('#progress', '1 of 4 confirmed, 1 edited');
    await tab.open('scans/shop.txt');
    await tab.has('number', 'half done');
    await tab.open('scans/bakery.txt');
    await tab.has('total', '1340.00');
    return tab.save();
  }
  await tab.open('scans/shop.txt');
  await tab.control('number').fill('half done');
  await tab.open('scans/bakery.txt');
  await tab.control('total').click();
  await tab.select('£1,340.00');
  await tab.press('Control+Enter');
  await tab.says('#problems', 'total must equal sum(lines.amount), which is 340.');
  await tab.control('Add to lines').click();
  await tab.select('wedding cake');
  await tab.press('Tab');
  await tab.select('1,000.00');
  await tab.control('Move lines, row 3 up').click();
  await tab.control('lines, row 1, item').fill('sourdough loaves');
  await tab.press('Control+Enter');
  await tab.says('#progress', '1 of 2 confirmed');
});
