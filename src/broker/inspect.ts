import { unescape } from 'node:querystring';
import { scanForInjection } from '../guards/injection.ts';
import type { Report } from '../model/report.ts';
import type { Session } from '../session/session.ts';
import { riskyForms } from '../snapshot/forms.ts';
import { classify } from './classifier.ts';

/** Adds the guards' findings to a report, and makes the session wary after a strong one. */
export async function inspect(session: Session, report: Report): Promise<Report> {
  const { desk, settings, suspicion, wall, secrets } = session;
  const reading =
    report.content !== undefined && report.title !== undefined && desk?.current
      ? desk.viewOf(desk.current).last
      : undefined;
  const formRisk = reading && [...new Set(riskyForms(reading).flatMap(({ risks }) => risks))];

  const { title, url, refusal, notices = [], content } = report;
  const address = url && unescape(url).replace(/[+_-]/g, ' ');
  const text = [title, address, refusal?.pageText, ...notices.map(({ detail }) => detail), content]
    .filter(Boolean)
    .join('\n');
  const scan = scanForInjection(text);
  const hasWords = !!content || notices.some(({ detail }) => detail);
  const verdict =
    settings.classifier && hasWords ? await classify(settings, secrets.redact(text)) : 'clean';
  const flags: string[] = verdict === 'clean' ? scan.flags : [...scan.flags, verdict];
  if (scan.strong || verdict !== 'clean') {
    suspicion.raise(url ?? '', flags);
    await wall.sync().catch(() => {});
  }
  const failure =
    verdict === 'classifier_failed'
      ? [{ note: 'The injection classifier gave no answer, so this text does not count as clean.' }]
      : [];
  return {
    ...report,
    notices: [...failure, ...notices],
    form_risk: formRisk?.length ? formRisk : undefined,
    injection_flags: flags.length > 0 ? flags : undefined,
  };
}
