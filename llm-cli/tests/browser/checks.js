// Loads a sample for each record. The page confirms those that pass its checks, and so saves only those.

import { browse } from './desk.js';

await browse(async open => {
  const tab = await open();
  await tab.load('cases.jsonl');
  await tab.says('#notice', 'Loaded');
  await tab.save();
});
