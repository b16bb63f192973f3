/** Application Auto Scaling's target tracking, for the capacity of tables and global indexes. */
package dev.flywheel.store.scaling;
