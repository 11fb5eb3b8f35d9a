// Profiles a program once it has loaded, as DevTools would. usage: PROFILE=FILE node -r ./attach.js PROGRAM
'use strict';
const { writeFileSync } = require('node:fs');
const { Session } = require('node:inspector');

const session = new Session();
session.connect();
session.post('Profiler.enable');
setTimeout(() => session.post('Profiler.start'), 2000);
process.on('exit', () => {
  session.post('Profiler.stop', (error, result) => {
    if (error) throw error;
    writeFileSync(String(process.env.PROFILE), JSON.stringify(result.profile));
  });
});
