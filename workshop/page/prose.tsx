interface Props {
  text: string;
  /** Follows a link to a run. */
  onOpen?: ((run: string) => void) | undefined;
}

/** Code, emphasis and links to runs, as a lesson writes them. All else is text. */
export const Inline = ({ text, onOpen }: Props) => (
  <>
    {text.split(/(`[^`]+`|\*[^*]+\*|\[[^\]]+\]\([\w-]+\))/).map((part, index) => {
      if (index % 2 === 0) return part;
      if (part.startsWith("`")) return <code key={index}>{part.slice(1, -1)}</code>;
      if (part.startsWith("*")) return <em key={index}>{part.slice(1, -1)}</em>;
      const [words, run = ""] = part.slice(1, -1).split("](");
      const open = (event: Event): void => {
        event.preventDefault();
        onOpen?.(run);
      };
      return (
        <a key={index} class="to-run" href={location.hash || "#"} onClick={open}>
          {words}
        </a>
      );
    })}
  </>
);

export const Prose = ({ text, onOpen }: Props) => (
  <>
    {text.split("\n\n").map((paragraph) => (
      <p key={paragraph}>
        <Inline text={paragraph} onOpen={onOpen} />
      </p>
    ))}
  </>
);
