// What an entry of decisions.json says, in the owner's words.
export function plainLine(entry) {
  const title = `“${entry.title}”`;
  const amount = entry.amount ? ` for ${entry.amount} ${entry.currency}` : "";
  const words = entry.owner_words ? `: “${entry.owner_words}”` : ".";
  const lines = {
    approved: `You approved ${title}${amount}${words}`,
    amended: `You approved your own version of ${title}${amount}.`,
    answered: `You answered ${title} with “${entry.answer ?? entry.choice ?? entry.owner_words}”.`,
    shelved: `You shelved ${title}${words}`,
    modify: `You asked for a change to ${title}${words}`,
    reopened: `You took back your answer to ${title}.`,
    expired: `Time ran out for ${title}.`,
    superseded: `Your approval of ${title} no longer holds.`,
    instruction: `You gave the agent an instruction${words}`,
    rule: `You kept an instruction as a rule${words}`,
    rule_ended: `You ended a rule${words}`,
    paused: "You paused all work.",
    resumed: "You let work go on.",
  };
  return lines[entry.decision] ?? entry.decision;
}
