/** Maps the free-text roles of a Squad onto Band's. */
import type { Role } from '../../protocol/vocabulary.ts';

const LEADS = /\b(lead|leader|architect)\b/i;
/** Leads the whole team, where "Test Lead" leads a part of it. */
const LEADS_ALL =
  /(^|[/&,(]|\band\b)\s*((tech|technical|team|project|squad|engineering|chief|principal|software|solutions?|systems?)[ -])?(lead|leader|architect)\s*($|[/&,()—–-]|\band\b|architect)/i;
const ADVISES =
  /\b(review\w*|advis[eo]r\w*|research\w*|consultant|analyst|audit\w*|critic|advocate|fact.?check\w*|strateg\w+|architect|(product|project|program) (owner|manager)|pm)\b/i;
const CHANGES_FILES = /\b(dev|devops|developer|engineer|programmer|implement\w+|tester|qa|writer|docs)\b/i;

/** One role for each title. A team has one Architect, so any other lead is mapped by the rest of its title. */
export function mapRoles(titles: string[]): Role[] {
  const overall = titles.findIndex((title) => LEADS_ALL.test(title));
  const lead = overall >= 0 ? overall : titles.findIndex((title) => LEADS.test(title));
  return titles.map((title, index) => {
    if (index === lead) return 'architect';
    const advises = ADVISES.test(title) || LEADS_ALL.test(title);
    return advises && !CHANGES_FILES.test(title) ? 'consultant' : 'engineer';
  });
}

export function isLeadTitle(title: string): boolean {
  return LEADS.test(title);
}

/** Why a row of the roster gets no agent, if so. */
export function whySkipped(name: string, title: string, status: string): string | undefined {
  if (/^scribe$/i.test(name) || /^(scribe|session logger)$/i.test(title))
    return "Keeps Squad's logs, which needs no agent in Band.";
  if (/^ralph$/i.test(name) || /^work monitor$/i.test(title))
    return "Watches Squad's work queue, which needs no agent in Band.";
  if (/^@copilot$/i.test(name)) return "Is GitHub's hosted coding agent, which Band does not start.";
  if (/^squad$/i.test(name) && /^coordinator$/i.test(title))
    return "Routes Squad's work, which the room's lead does in Band.";
  if (/^human\b/i.test(status) || /^human$|\(human\)/i.test(title)) return 'Is a person.';
  return undefined;
}
