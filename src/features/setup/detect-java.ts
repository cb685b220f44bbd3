import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { IS_POSIX } from '../../platform/system.ts';
import type { ProjectCommands } from './project-commands.ts';

const GRADLE_FILES = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];

/**
 * Both tools fetch their dependencies as they go, and write reports where taskbus looks for them. Their build folders
 * are not kept, because classes and resources can outlive their sources there.
 */
export function detectJava(root: string): ProjectCommands {
  const has = (file: string): boolean => existsSync(join(root, file));
  const program = (name: string, wrapper: string): string => (has(wrapper) ? (IS_POSIX ? './' : '') + wrapper : name);
  if (has('pom.xml')) return { test: `${program('mvn', 'mvnw')} -B --fail-at-end test`, leaves: ['target/'] };
  if (!GRADLE_FILES.some(has)) return {};
  return { test: `${program('gradle', 'gradlew')} test`, leaves: ['.gradle/', 'build/'], keep: ['.gradle/'] };
}
