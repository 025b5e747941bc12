export type Series = [labels: Record<string, string>, value: number | undefined];

export interface Family<Subject> {
  name: string;
  help: string;
  read(subject: Subject): Series[];
}
