// Segue's driver inside Claude Code. It reports to the Python side and does as it is told:
// every decision and all text are there. Tested on Claude Code 2.1.358.
import type { EngineInterface, Register } from 'claude-code'

const SETUP: { command: string[]; sessions: string } = { command: [], sessions: '' }

const QUICK_MS = 5_000
/** A small model may have to write the note first. */
const HANDOFF_MS = 80_000
const STEPS_BETWEEN_REPORTS = 20

/** `clear` asks for a fresh context, which `brief` then starts; `line` is for the person. */
type Orders = { clear?: boolean; brief?: string; line?: string; calm?: Calm }
/** A step under this fill, whose tool calls have none of these words, needs no hook. */
type Calm = { below: number; unless: string[] }

let broken = false
let wish = ''
let attended = false
let prepared: Orders | undefined
let calm: Calm | undefined
let spared = false

/** An installed module's errors reach only the debug log, so they are filed for `segue doctor`. */
async function giveUp($: EngineInterface, error: unknown, hung: boolean): Promise<void> {
  broken = true
  const path = `${SETUP.sessions}/${await $.session.id()}`
  if (await $.fs.exists(SETUP.sessions)) {
    await $.fs.write(`${path}.${hung ? 'hung' : 'fault'}`, String(error))
  }
}

async function ask($: EngineInterface, event: string, timeoutMs: number, more = {}): Promise<Orders> {
  if (broken) return {}
  const deadline = Date.now() + timeoutMs
  try {
    const stdin = JSON.stringify({
      hook_event_name: event,
      session_id: await $.session.id(),
      cwd: await $.session.cwd(),
      wish,
      ...more,
    })
    const done = await $.process.run(SETUP.command, { stdin, timeoutMs })
    if (!done.stdout) throw new Error(`no answer to ${event} (exit status ${done.exitCode})`)
    const orders: Orders = JSON.parse(done.stdout)
    if (orders.line) $.ui.log(orders.line)
    return orders
  } catch (error) {
    const late = Date.now() >= deadline
    // Esc aborts the process along with the turn, and that is no fault.
    if (late || !String(error).includes('aborted')) {
      await giveUp($, error, late && timeoutMs === QUICK_MS).catch(() => {})
    }
    return {}
  }
}

function concernsSegue(calls: string): boolean {
  return calm?.unless.some((word) => calls.includes(word)) ?? false
}

async function report($: EngineInterface, calls: string): Promise<void> {
  const { context } = await $.session.usage({ breakdown: 'summary' })
  const { tokens, breakdown } = context
  calm = (await ask($, 'report', QUICK_MS, { tokens, breakdown })).calm
  if (concernsSegue(calls)) calm = undefined
}

/** Tells the hooks' script whether it can leave Python unstarted after this step's tools. */
async function spare($: EngineInterface, wanted: boolean): Promise<void> {
  if (wanted !== spared) await $.env.set('INSIDE_SEGUE_CALM', wanted ? await $.session.id() : '')
  spared = wanted
}

/** A hook leaves this file when a handoff is due, so that other steps start no process. */
async function isDue($: EngineInterface): Promise<boolean> {
  return !broken && (await $.fs.exists(`${SETUP.sessions}/${await $.session.id()}.due`))
}

async function handOff($: EngineInterface, orders: Orders): Promise<void> {
  try {
    await $.command.run({ command: 'clear' })
  } catch (error) {
    // The turn has been ended, so the work must still be taken up, here if not afresh.
    await giveUp($, error, false)
  } finally {
    await $.env.set('INSIDE_SEGUE_HANDOFF', '')
  }
  if (orders.brief) await $.prompt.submit({ text: orders.brief, asUser: true })
}

export const register: Register = (on) => {
  on('session.start', async ($, e, next) => {
    attended = e.isInteractive
    await $.command.register({
      name: 'segue-auto',
      description: 'Turn automatic handoffs on or off for this session',
      argumentHint: 'on | off',
    })
    return next(e)
  })

  on('command.run', { command: 'segue-auto' }, async ($, e) => {
    const said = e.args.trim().toLowerCase()
    if (said === 'on' || said === 'off') wish = said
    await ask($, 'switch', QUICK_MS)
    return {}
  })

  on('turn.step', async function* ($, e, next) {
    if (e.agentId !== undefined) return yield* next(e)
    if (e.index > 0 && !spared && (await isDue($))) {
      const orders = await ask($, 'step', HANDOFF_MS)
      if (orders.clear) {
        prepared = orders
        await $.env.set('INSIDE_SEGUE_HANDOFF', '1')
        await $.turn.abort({ turnId: e.turnId })
        const { turnId, index } = e
        return { turnId, index, answer: '', toolUses: [], stopReason: null, usage: null }
      }
    }
    const result = yield* next(e)
    const reports = e.index % STEPS_BETWEEN_REPORTS === 0
    const calls = JSON.stringify(result.toolUses)
    const reported = reports && report($, calls).catch(() => {})
    if (e.index === 0) await reported // The first hook needs the window.
    if (broken || concernsSegue(calls)) calm = undefined
    const counts = Object.values(result.usage ?? {}).filter((n) => typeof n === 'number')
    const fill = counts.reduce((sum, n) => sum + n, 0)
    await spare($, !reports && fill > 0 && fill < (calm?.below ?? 0))
    return result
  })

  on('turn.complete', async ($, e, next) => {
    if (e.agentId !== undefined) return next(e)
    let orders = prepared
    prepared = undefined
    if (!orders && attended && e.reason === 'answer' && (await isDue($))) {
      orders = await ask($, 'end', HANDOFF_MS, { last_assistant_message: e.answer })
    }
    // Under -p, anything awaited between here and the command lets the process exit first.
    if (orders?.clear) void handOff($, orders).catch((error) => giveUp($, error, false))
    return next(e)
  })
}
