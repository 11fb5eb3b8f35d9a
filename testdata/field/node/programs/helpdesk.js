// A ticket queue on Fastify, SQLite, Zod and Nunjucks. usage: node helpdesk.js FAULT PORT SECONDS
'use strict';
const crypto = require('node:crypto');
const bcrypt = require('bcryptjs');
const Database = require('better-sqlite3');
const fastify = require('fastify');
const nunjucks = require('nunjucks');
const { z } = require('zod');

/** @typedef {{id: number, subject: string, agent: string, opened: number, replies?: number}} Ticket */
/** @typedef {{team: number, sort: string}} Filter */

const [fault, port, seconds] = process.argv.slice(2);
const TEAMS = 50;
const PAGE = `<h1>Team {{ team }}</h1><p>{{ overdue }} overdue</p><ul>{% for t in tickets %}
<li class="row{{ loop.index % 2 }}">{{ t.subject }} ({{ t.agent }})
{% if t.replies > 2 %}<b>{{ t.replies }} replies</b>{% else %}new{% endif %} {{ t.age }}</li>{% endfor %}</ul>`;

const db = new Database(':memory:');
db.exec(`
  CREATE TABLE tickets (id INTEGER PRIMARY KEY, team, subject, agent, opened);
  CREATE TABLE replies (ticket INTEGER, body);
  WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
    INSERT INTO tickets SELECT i, i % ${TEAMS}, 'Printer ' || i || ' is jammed', 'agent' || (i % 9), i * 977 FROM n;
  INSERT INTO replies SELECT a.id, 'Have you tried turning it off?' FROM tickets a, tickets b WHERE b.id <= a.id % 6 AND b.id < 6;
  CREATE INDEX by_team ON tickets (team);
  CREATE INDEX by_ticket ON replies (ticket);`);
const selectTickets = db.prepare('SELECT id, subject, agent, opened, id % 6 AS replies FROM tickets WHERE team = ? LIMIT 40');
const selectReplies = db.prepare('SELECT body FROM replies WHERE ticket = ?');
const selectOverdue = db.prepare(
  'SELECT count(*) AS n FROM tickets t WHERE team < 12 AND 2 < (SELECT count(*) FROM replies r WHERE r.ticket + 0 = t.id)');
const page = nunjucks.compile(PAGE);
const sharedSchema = filterSchema();
const passwordHash = bcrypt.hashSync('letmein', 4);

/** @returns {import('zod').ZodType<Filter>} */
function filterSchema() {
  return z.object({
    team: z.coerce.number().int().min(0).transform((n) => n % TEAMS),
    sort: z.enum(['age', 'agent']).default('age'),
    text: z.string().trim().max(80).optional(),
  });
}

/** @type {(query: unknown) => Filter} */
function readFilter(query) {
  return (fault === 'schema' ? filterSchema() : sharedSchema).parse(query);
}

/** @type {(password: string) => Promise<boolean>} */
async function signIn(password) {
  await null;
  if (fault === 'password') return bcrypt.compareSync(password, passwordHash);
  return crypto.createHash('sha256').update(password).digest().length > 0;
}

/** @type {(team: number) => Ticket[]} */
function loadTickets(team) {
  return selectTickets.all(team);
}

/** @type {(tickets: Ticket[]) => void} */
function countReplies(tickets) {
  if (fault !== 'replies') return;
  for (const ticket of tickets) ticket.replies = selectReplies.all(ticket.id).length;
}

/** @type {(tickets: Ticket[]) => number} */
function countOverdue(tickets) {
  return fault === 'scan' ? selectOverdue.get().n : tickets.filter((t) => t.opened < 500000).length;
}

/** @type {(ticket: Ticket) => Ticket & {age: string}} */
function describe(ticket) {
  return { ...ticket, age: new Date(ticket.opened * 1000).toISOString().slice(0, 10) };
}

/** @type {(view: object) => string} */
function renderQueue(view) {
  return fault === 'template' ? nunjucks.renderString(PAGE, view) : page.render(view);
}

const app = fastify();
app.get('/queue', async function showQueue(request, reply) {
  if (!(await signIn('letmein'))) return reply.code(401).send();
  const { team } = readFilter(request.query);
  const tickets = loadTickets(team);
  countReplies(tickets);
  reply.type('text/html');
  return renderQueue({ team, overdue: countOverdue(tickets), tickets: tickets.map(describe) });
});
app.listen({ host: '127.0.0.1', port: Number(port) });
setTimeout(() => process.exit(0), Number(seconds) * 1000);
