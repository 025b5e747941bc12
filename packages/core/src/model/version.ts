/** The numbers in a Kubernetes version such as `v1.33.4-eks-a1b2` or `1.33`. Absent when it starts with none. */
export function versionNumbers(text: string): number[] | undefined {
  return /^v?(\d+(?:\.\d+){0,2})/.exec(text)?.[1]?.split(".").map(Number);
}

/** Whether `version` comes before `bound`. A bound of `1.33` means 1.33.0, and an unreadable version is not older. */
export function isOlderVersion(version: string, bound: string): boolean {
  const numbers = versionNumbers(version);
  const gaps = versionNumbers(bound)?.map((number, place) => (numbers?.[place] ?? 0) - number);
  return numbers !== undefined && (gaps?.find((gap) => gap !== 0) ?? 0) < 0;
}

/** How many minor versions `version` is behind `other`; negative when it is ahead. Absent when either is unreadable. */
export function minorsBehind(version: string, other: string): number | undefined {
  const [[major, minor] = [], [otherMajor, otherMinor] = []] = [versionNumbers(version), versionNumbers(other)];
  if (minor === undefined || otherMinor === undefined || major !== otherMajor) return undefined;
  return otherMinor - minor;
}

/** How many minor versions a kubelet may be behind the API server. */
export const allowedSkewOf = (kubelet: string): number => (isOlderVersion(kubelet, "1.25") ? 2 : 3);

/** `1.33`, or one that many later. Absent for a version that names no minor. */
export function minorOf(version: string, later = 0): string | undefined {
  const [major, minor] = versionNumbers(version) ?? [];
  return minor === undefined ? undefined : `${major}.${minor + later}`;
}

export function parseMinor(text: string): string {
  const minor = /^v?1\.\d{2,3}(\.\d+)?$/.test(text.trim()) && minorOf(text.trim());
  if (!minor)
    throw new Error(`${JSON.stringify(text.slice(0, 40))} is not a minor version of Kubernetes, such as 1.35`);
  return minor;
}
