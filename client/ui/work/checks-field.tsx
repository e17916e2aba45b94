/** Edits a list of checks, with those that the team file has and those that the project's files suggest. */
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { CheckCommands, type RoomChecks } from '../../../server/protocol/index.ts';
import { Button, IconButton, Problem } from '../controls.tsx';
import { revealHidden } from '../text/exact.ts';

interface ChecksFieldProps {
  commands: string[];
  /** What a room in this folder has unless it is given its own. */
  ofFolder: RoomChecks;
  onChange: (commands: string[]) => void;
}

/** The room's own checks, or null where they are the folder's, so that it goes on following the team file. */
export function ownChecks(commands: string[], ofFolder: RoomChecks): string[] | null {
  const typed = commands.map((command) => command.trim()).filter(Boolean);
  const inherited = ofFolder.commands.map((command) => command.trim());
  return JSON.stringify(typed) === JSON.stringify(inherited) ? null : typed;
}

export function requireValidChecks(commands: string[] | null): void {
  if (commands && !CheckCommands.safeParse(commands).success) {
    throw new Error('A room takes up to 20 checks of 2,000 characters each. Put the rest in a script.');
  }
}

export function ChecksField({ commands, ofFolder, onChange }: ChecksFieldProps): VNode {
  const field = useRef<HTMLFieldSetElement>(null);
  const suggestions = ofFolder.suggestions.filter(({ command }) => !commands.includes(command));
  const hasTeamChecks = ofFolder.source === 'team-file';
  const isOwn = ownChecks(commands, ofFolder) !== null;
  // It is drawn once the checks have loaded, which is after its dialog chose where to put the focus.
  useLayoutEffect(() => [...(field.current?.querySelectorAll('input') ?? [])].at(-1)?.focus(), []);
  /** For a button that goes as it is pressed. The first input always stays. */
  function replace(next: string[]): void {
    field.current?.querySelector('input')?.focus();
    onChange(next);
  }
  return (
    <fieldset class="field" ref={field}>
      <legend>Checks</legend>
      <p class="description">
        Changes count as done only when these commands pass. Band runs them in order.
        {hasTeamChecks && !isOwn && ' They come from .band/team.yaml; a change here is for this room only.'}
      </p>
      <Problem text={ofFolder.problem ?? null} />
      {[...commands, ''].map((command, index) => (
        <div key={index} class="check-input">
          <input
            type="text"
            spellcheck={false}
            autocapitalize="off"
            aria-label={`Check ${index + 1}`}
            placeholder="Add a command"
            value={command}
            onInput={({ currentTarget }) => onChange(commands.toSpliced(index, 1, currentTarget.value))}
          />
          {index < commands.length && (
            <IconButton
              icon="close"
              label={`Remove check ${index + 1}`}
              onClick={() => replace(commands.toSpliced(index, 1))}
            />
          )}
        </div>
      ))}
      {suggestions.map(({ command, foundIn }) => (
        <SuggestedCheck
          key={command}
          command={command}
          note={`from ${foundIn}`}
          onAdd={() => replace([...commands.filter(Boolean), command])}
        />
      ))}
      {hasTeamChecks && isOwn && (
        <div class="actions">
          <Button onClick={() => replace(ofFolder.commands)}>Use the team file’s checks</Button>
        </div>
      )}
    </fieldset>
  );
}

export function SuggestedCheck(props: {
  command: string;
  note?: string;
  isAdded?: boolean;
  onAdd: () => void;
}): VNode {
  const { command, note, isAdded, onAdd } = props;
  const verb = isAdded ? 'Added' : 'Add';
  return (
    <div class="suggested-check">
      <span class="plain grow">
        <code>{revealHidden(command)}</code> {note && <span class="description">{note}</span>}
      </span>
      <Button label={`${verb} the check ${command}`} unavailable={isAdded} onClick={onAdd}>
        {verb}
      </Button>
    </div>
  );
}
