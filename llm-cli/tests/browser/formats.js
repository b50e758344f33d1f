// `store` corrects records on the page of release 0.2.0. `find PAGE` finds that work on a page of today.
// `fixture FILE` puts stored corrections of format 2 into the browser, and finds those.

import { readFileSync } from 'node:fs';
import { browse } from './desk.js';

const [step, file] = process.argv.slice(2);

await browse(async open => {
  const tab = await open(step === 'find' ? file : undefined);
  if (step === 'store') {
    await tab.open('in.jsonl:3');
    await tab.control('summary').fill('half done');
    await tab.open('b');
    await tab.control('topic').selectOption('billing');
    return tab.click('confirm');
  }
  if (step === 'fixture') {
    await tab.page.evaluate(stored => void Object.assign(localStorage, stored), JSON.parse(readFileSync(file, 'utf8')));
    await tab.page.reload();
  }
  await tab.says('#progress', /^1 of \d confirmed, 1 edited/);
  await tab.control('Show').selectOption('edited');
  await tab.page.locator('#records button').click();
  await tab.says('#text', 'three');
  await tab.has('summary', 'half done');
  await tab.save();

  // What a person takes back does not return.
  await tab.click('reset');
  await tab.page.reload();
  await tab.says('#progress', /^1 of \d confirmed$/);
});
